#include "recon/volume/histogram.h"

#include <algorithm>
#include <numeric>

#include "recon/base/statistics.h"
#include "recon/volume/ticks.h"

namespace feldspar {
namespace {

constexpr int bins = 256;
constexpr std::int64_t most_samples = 400'000;

std::vector<float> spread_sample(const Voxels& voxels) {
  const Box& box = voxels.readable;
  // A stride that shares no factor with the rows does not fall on the same columns again and again.
  std::int64_t stride = box.voxels() / most_samples + 1;
  while (box.voxels() > 0 && std::gcd(stride, box.size[0] * box.size[1]) != 1) ++stride;

  std::vector<float> values;
  for (std::int64_t n = 0; n < box.voxels(); n += stride) {
    const std::int64_t row = n / box.size[0];
    const float value = voxels.at(box.first[0] + n % box.size[0], box.first[1] + row % box.size[1],
                                  box.first[2] + row / box.size[1]);
    if (std::isfinite(value)) values.push_back(value);
  }
  return values;
}

/// The fraction of the range at which the variance between the two classes is largest; the middle
/// of an empty gap.
double otsu_fraction(const std::vector<std::int64_t>& counts) {
  double total = 0, total_moment = 0;
  for (int bin = 0; bin < bins; ++bin) {
    total += counts[bin];
    total_moment += 1.0 * bin * counts[bin];
  }
  double below = 0, moment = 0, best = 0;
  int first_best = bins / 2, last_best = bins / 2;
  for (int bin = 0; bin < bins; ++bin) {
    below += counts[bin];
    moment += 1.0 * bin * counts[bin];
    if (below == 0 || below == total) continue;
    const double gap = moment / below - (total_moment - moment) / (total - below);
    const double variance = below * (total - below) * gap * gap;
    if (variance > best) first_best = bin;
    if (variance >= best) last_best = bin;
    best = std::max(best, variance);
  }
  return (0.5 * (first_best + last_best) + 1) / bins;
}

}  // namespace

Histogram histogram_of(const Voxels& voxels) {
  Histogram histogram{.counts = std::vector<std::int64_t>(bins)};
  std::vector<float> values = spread_sample(voxels);
  if (values.empty()) return histogram;

  ValueRange core{quantile(values, 1e-4), quantile(values, 1 - 5e-5)};
  if (core.width() == 0) core = with_width({quantile(values, 0), quantile(values, 1)});
  histogram.range = {core.at(-0.03), core.at(1.08)};
  for (const float value : values) {
    const double bin = histogram.range.fraction_of(value) * bins;
    if (bin >= 0 && bin < bins) ++histogram.counts[static_cast<int>(bin)];
  }
  histogram.threshold = histogram.range.at(otsu_fraction(histogram.counts));

  ValueRange window{quantile(values, 0.005), quantile(values, 0.998)};
  // A small object in a wide field is rare, and still what the user came to see.
  std::erase_if(values, [&](float value) { return value < histogram.threshold; });
  if (!values.empty()) window.high = std::max<double>(window.high, quantile(values, 0.5));
  histogram.window = with_width({window.low, window.at(1.05)});
  return histogram;
}

}  // namespace feldspar
