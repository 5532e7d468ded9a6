#include "recon/base/statistics.h"
#include "recon/options/option_binding.h"
#include "recon/preprocess/projection_step.h"
#include "recon/preprocess/row_kernels.h"
#include "recon/scan/source_filter.h"

namespace feldspar {
namespace {

constexpr int halo = 2;

/// Finished line integrals, through a bilateral filter of five pixels along rows and then along
/// columns. Neighbours count less as they differ more, and not at all past `reach_in_air`.
class DenoisedSource final : public SourceFilter {
 public:
  DenoisedSource(SharedSource source, Intensity intensity, float reach_in_air)
      : SourceFilter(std::move(source), "denoise"),
        intensity_(std::move(intensity)),
        closeness_in_air_(1 / std::max(reach_in_air * reach_in_air, 1e-12F)) {}

  StackLayout layout() const override {
    return {stored().columns, stored().rows, stored().views, PixelType::f32};
  }

  void filter(int view, RowRange rows, std::span<std::byte> out) const override {
    const RowRange held = with_halo(rows, halo);
    Image image = intensity_.line_integrals(read_rows(source(), view, held), view, held.first);
    const std::size_t columns = image.columns;
    std::vector<float> closeness(image.pixels.size());
    dimmed(closeness_in_air_, image.pixels, closeness.data());
    const auto row_at = [&](int row) {
      return &image.pixels[std::clamp(row, 0, image.rows - 1) * columns];
    };

    std::vector<float> padded(columns + halo + halo);
    for (int row = 0; row < image.rows; ++row) {
      float* line = row_at(row);
      std::fill_n(padded.begin(), halo, line[0]);
      std::fill_n(std::copy_n(line, columns, &padded[halo]), halo, line[columns - 1]);
      blend({&padded[0], &padded[1], &padded[2], &padded[3], &padded[4]}, &closeness[row * columns],
            {line, columns});
    }
    for (int i = 0; i < rows.count; ++i) {
      const int row = rows.first - held.first + i;
      blend({row_at(row - 2), row_at(row - 1), row_at(row), row_at(row + 1), row_at(row + 2)},
            &closeness[row * columns], as_pixels<float>(out).subspan(i * columns, columns));
    }
  }

 private:
  Intensity intensity_;
  float closeness_in_air_;
};

/// The standard deviation of a line integral through air. Behind the object it is taken to grow as
/// photon noise does.
float noise_in_air(const Image& integrals) {
  std::vector<float> bends;
  for (int row = 0; row < integrals.rows; row += 1 + integrals.rows / 64) {
    // Steps of two pixels, since a scintillator's blur ties a pixel's noise to the next one's.
    for (int column = 2; column + 2 < integrals.columns; ++column) {
      const float middle = integrals.at(column, row);
      const float bend = integrals.at(column - 2, row) - 2 * middle + integrals.at(column + 2, row);
      // Saturated air has no noise to show.
      if (bend != 0) bends.push_back(std::abs(bend) * std::exp(-std::max(middle, 0.0F) / 2));
    }
  }
  constexpr float median_bend_per_sigma = 0.6745F * 2.4495F;
  return bends.empty() ? 0 : quantile(std::move(bends), 0.5) / median_bend_per_sigma;
}

struct DenoisingOptions {
  double strength = 0;

  bool operator==(const DenoisingOptions&) const = default;
};

void denoise(StepInput& input) {
  Job& job = input.job;
  const double reach_in_sigmas = 3 * job.options.of<DenoisingOptions>().strength;
  if (reach_in_sigmas == 0) return;
  const float noise = input.measure([&] {
    Job uncorrected = job;
    uncorrected.corrections = nullptr;
    return noise_in_air(
        line_integrals(uncorrected, input.survey, static_cast<int>(job.kept_views.size() / 2)));
  });
  job.projections = std::make_shared<DenoisedSource>(job.projections, input.intensity(),
                                                     static_cast<float>(reach_in_sigmas * noise));
  job.corrections = std::make_shared<CorrectionTables>(CorrectionTables{.applied_by_source = true});
}

}  // namespace

ProjectionStep denoising_step() {
  return {.phase = ProjectionStep::Phase::finished,
          .options = in_group(
              "corrections",
              {option(&DenoisingOptions::strength, "denoise", "Denoise",
                      "Smooths the projections but not their edges. 1 is mild, 3 strong; 0 is off.",
                      {.minimum = 0, .maximum = 5})}),
          .apply = denoise};
}

}  // namespace feldspar
