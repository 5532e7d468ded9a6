#include "recon/options/option_binding.h"
#include "recon/preprocess/noise.h"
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
        squared_reach_in_air_(std::max(reach_in_air * reach_in_air, 1e-12F)) {}

  StackLayout layout() const override {
    return {stored().columns, stored().rows, stored().views, PixelType::f32};
  }

  void filter(int view, RowRange rows, std::span<std::byte> out) const override {
    const RowRange held = with_halo(rows, halo);
    const IntegralRows integrals(intensity_, source(), view, held);
    const std::size_t columns = stored().columns;
    // Only the rows that the next one needs are kept, so that they stay in the fastest cache. A
    // cache line before each holds the padding of the first.
    constexpr std::size_t gap = 16;
    constexpr int blended_rows = 2 * halo + 1, reach_rows = halo + 1;
    const std::size_t stride = (columns / gap + 2) * gap;
    const ThreadBuffer lines(sizeof(float) * (gap + stride * (1 + blended_rows + reach_rows)));
    const auto line = [&](int index) { return &lines.floats()[gap + index * stride]; };
    const auto blended = [&](int row) {
      return line(1 + std::clamp(row, held.first, held.end() - 1) % blended_rows);
    };
    const auto squared_reach = [&](int row) { return line(1 + blended_rows + row % reach_rows); };

    float* const raw = line(0);
    for (int row = rows.first, next = held.first; row < rows.end(); ++row) {
      for (; next < std::min(row + halo + 1, held.end()); ++next) {
        integrals.get(next, raw);
        std::fill_n(raw - halo, halo, raw[0]);
        std::fill_n(raw + columns, halo, raw[columns - 1]);
        divide_by_transmission(squared_reach_in_air_, {raw, columns}, squared_reach(next));
        blend({raw - 2, raw - 1, raw, raw + 1, raw + 2}, squared_reach(next),
              {blended(next), columns});
      }
      blend({blended(row - 2), blended(row - 1), blended(row), blended(row + 1), blended(row + 2)},
            squared_reach(row),
            as_pixels<float>(out).subspan((row - rows.first) * columns, columns));
    }
  }

 private:
  Intensity intensity_;
  float squared_reach_in_air_;
};

struct DenoisingOptions {
  double strength = 0;

  bool operator==(const DenoisingOptions&) const = default;
};

void denoise(StepInput& input) {
  Job& job = input.job;
  const double reach_in_sigmas = 3 * job.options.of<DenoisingOptions>().strength;
  if (reach_in_sigmas == 0) return;
  const auto measure_noise = [&] {
    Job uncorrected = job;
    if (!job.corrections->applied_by_source) uncorrected.corrections = nullptr;
    std::vector<int> rows;
    for (int row = 0; row < job.geometry.rows; row += 1 + job.geometry.rows / 64)
      rows.push_back(row);
    return noise_in_air(
        Intensity(uncorrected, input.survey)
            .read_chosen_rows(*job.projections, static_cast<int>(job.kept_views.size() / 2), rows));
  };
  // What the steps before have made depends on their options, which no kept measure follows.
  const float noise =
      job.corrections->applied_by_source ? measure_noise() : input.measure(measure_noise);
  job.projections = std::make_shared<DenoisedSource>(job.projections, input.intensity(),
                                                     static_cast<float>(reach_in_sigmas * noise));
  job.corrections = std::make_shared<CorrectionTables>(CorrectionTables{.applied_by_source = true});
}

}  // namespace

ProjectionStep denoising_step() {
  return {
      .phase = ProjectionStep::Phase::finished,
      .options = in_group("corrections", {option(&DenoisingOptions::strength, "denoise", "Denoise",
                                                 "Reduces the noise in the projections and keeps "
                                                 "edges sharp. 1 is mild, 3 strong; 0 is off.",
                                                 {.minimum = 0, .maximum = 5})}),
      .apply = denoise,
      .needs_all_views = true};
}

}  // namespace feldspar
