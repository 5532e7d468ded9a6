#include <numeric>

#include "recon/options/option_binding.h"
#include "recon/preprocess/projection_step.h"
#include "recon/preprocess/steps/finishing.h"

namespace feldspar {
namespace {

struct AxialWindow {
  double cutoff = 0;

  bool operator==(const AxialWindow&) const = default;
};

/// The transform of a Hann window that ends at `cutoff` times the Nyquist frequency.
std::vector<float> hann_taps(double cutoff, int reach) {
  std::vector<float> taps;
  taps.reserve(2 * reach + 1);
  for (int tap = -reach; tap <= reach; ++tap) {
    const double x = std::abs(tap * cutoff);
    taps.push_back(static_cast<float>(tap == 0 ? 1
                                      : std::abs(x - 1) < 1e-6
                                          ? 0.5
                                          : std::sin(pi * x) / (pi * x * (1 - x * x))));
  }
  const float sum = std::reduce(taps.begin(), taps.end());
  for (float& tap : taps) tap /= sum;
  return taps;
}

void window_axially(StepInput& input) {
  const double cutoff = input.job.options.of<AxialWindow>().cutoff;
  if (cutoff == 0) return;
  const auto reach =
      static_cast<int>(std::min<double>(std::ceil(6 / cutoff), 2.0 * input.job.geometry.rows));
  finish_with(input.job, input.survey,
              {.step = "axial window",
               .halo = reach,
               .change = [reach, taps = hann_taps(cutoff, reach)](int, RowRange, Image& image) {
                 const std::size_t columns = image.columns;
                 std::vector<float> sums(image.pixels.size());
                 for (int row = 0; row < image.rows; ++row) {
                   for (int tap = -reach; tap <= reach; ++tap) {
                     const float* from =
                         &image.pixels[std::clamp(row + tap, 0, image.rows - 1) * columns];
                     for (std::size_t at = 0; at < columns; ++at)
                       sums[row * columns + at] += taps[tap + reach] * from[at];
                   }
                 }
                 image.pixels = std::move(sums);
               }});
}

}  // namespace

ProjectionStep axial_window_step() {
  return {.phase = ProjectionStep::Phase::finished,
          .options = in_group("corrections",
                              {option(&AxialWindow::cutoff, "axial-cutoff", "Axial smoothing",
                                      "Smooths along the rotation axis with a Hann window that "
                                      "ends at this fraction of the Nyquist frequency; 0 is off.",
                                      {.minimum = 0, .maximum = 1})}),
          .apply = window_axially};
}

}  // namespace feldspar
