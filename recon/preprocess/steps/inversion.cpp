#include "recon/options/option_binding.h"
#include "recon/preprocess/projection_step.h"
#include "recon/scan/source_filter.h"

namespace feldspar {

namespace {

class Inverter final : public SourceFilter {
 public:
  Inverter(SharedSource source, double top)
      : SourceFilter(std::move(source), "invert"), top_(static_cast<float>(top)) {}

  void filter(int view, RowRange rows, std::span<std::byte> out) const override {
    source().read(view, rows, out);
    with_pixels(stored().type, out, [&]<typename Pixel>(std::span<Pixel> pixels) {
      using Limits = std::numeric_limits<Pixel>;
      for (Pixel& pixel : pixels)
        pixel =
            static_cast<Pixel>(std::clamp<float>(top_ - pixel, Limits::lowest(), Limits::max()));
    });
  }

 private:
  float top_;
};

struct InversionOptions {
  std::optional<double> top;
  bool operator==(const InversionOptions&) const = default;
};

void invert(Job& job, const Scan& /*scan*/) {
  const std::optional<double> top = job.options.of<InversionOptions>().top;
  for (auto* images : {&job.projections, &job.flats, &job.late_flats, &job.darks}) {
    if (*images && top) *images = std::make_shared<Inverter>(*images, *top);
  }
}

}  // namespace

ProjectionStep inversion_step() {
  return {
      .phase = ProjectionStep::Phase::stored,
      .options = {option(
          &InversionOptions::top, "invert", "Inverted from",
          "For images in which air is dark because they were stored as negatives: each pixel is "
          "subtracted from this, such as 65535.",
          {.group = "input", .unit = "counts", .minimum = 0, .maximum = 1e20, .per_scan = true})},
      .wrap = invert};
}

}  // namespace feldspar
