#include "recon/mend/ring_profile.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include "recon/base/statistics.h"
#include "recon/geometry/geometry.h"
#include "recon/scan/smoothing.h"

namespace feldspar {
namespace {

constexpr int ring_spokes = 120;
// How many voxels to each side a value is compared with.
constexpr int thin_reach = 4, wide_reach = 12;

/// Two opposite spokes. Each is the mean over its sector, so that all voxels count.
std::vector<float> diameter_of(const Image& slice, int index, int radii) {
  constexpr int lines = 3;
  const double middle = (slice.columns - 1) / 2.0;
  std::vector<float> values(2 * radii - 1);
  for (int line = 0; line < lines; ++line) {
    const double angle = 2 * pi * (index * lines + line) / (ring_spokes * lines),
                 x = std::cos(angle) / ring_samples, y = std::sin(angle) / ring_samples;
    for (int at = 1 - radii; at < radii; ++at)
      values[at + radii - 1] += bilinear(slice, middle + at * x, middle + at * y) / lines;
  }
  return values;
}

/// How much noise and rings make values differ that lie two voxels apart.
float noise_of(const std::vector<std::vector<float>>& diameters) {
  constexpr std::size_t apart = std::size_t{2} * ring_samples;
  std::vector<float> differences;
  for (const std::vector<float>& values : diameters) {
    for (std::size_t at = apart; at < values.size(); at += 2 * apart)
      differences.push_back(std::abs(values[at] - values[at - apart]));
  }
  return differences.empty() ? 0 : quantile(std::move(differences), 0.5);
}

/// Judges the values along one diameter by their neighbours.
class SpokeErrors {
 public:
  SpokeErrors(float level, float noise)
      : level_(level), alike_(std::max(0.2F * level, 4 * noise)) {}

  /// Empty where the object leaves nothing to compare with.
  std::optional<float> at(const std::vector<float>& values, int at, RingWidth width) {
    if (near_edge(values, at)) return std::nullopt;
    const auto count = static_cast<int>(values.size());
    differences_.clear();
    if (width == RingWidth::thin) {
      // A slope drops out of the mean of two opposite neighbours.
      const int reach = std::min({ring_samples * thin_reach, at, count - 1 - at});
      for (int step = ring_samples; step <= reach; step += ring_samples) {
        const float before = values[at - step], after = values[at + step],
                    difference = values[at] - (before + after) / 2;
        if (std::abs(after - before) < 2 * alike_ &&
            std::abs(difference) < std::max(0.3F * level_, alike_))
          differences_.push_back(difference);
      }
    } else {
      // Only the same material counts, so that an edge nearby does not lift the median.
      const int reach = ring_samples * wide_reach;
      for (int other = at - reach; other <= at + reach; other += ring_samples) {
        if (other >= 0 && other < count && std::abs(values[at] - values[other]) < alike_)
          differences_.push_back(values[at] - values[other]);
      }
    }
    const std::size_t found = differences_.size();
    if (found < (width == RingWidth::thin ? thin_reach - 1 : wide_reach + 1)) return std::nullopt;
    // Either middle value alone would shift the whole slice, round by round.
    std::ranges::sort(differences_);
    return (differences_[found / 2] + differences_[(found - 1) / 2]) / 2;
  }

  /// Unlike a ring, an edge has different values on its two sides.
  bool near_edge(const std::vector<float>& values, int at) const {
    const auto side = [&](int way) {
      const auto value = [&](int voxels) {
        return values[std::clamp<std::ptrdiff_t>(at + way * voxels * ring_samples, 0,
                                                 std::ssize(values) - 1)];
      };
      return std::clamp(value(3), std::min(value(2), value(4)), std::max(value(2), value(4)));
    };
    return std::abs(side(1) - side(-1)) > std::max(0.4F * level_, alike_);
  }

 private:
  float level_, alike_;
  std::vector<float> differences_;
};

/// What the spokes at one radius have in common. Inserts lie on few of them. A ring is alike all
/// the way round; the ridge of a wall that lies off the axis is not, and is left alone.
float common_error(const std::vector<float>& errors, int radius) {
  std::vector<float> sorted = errors;
  std::ranges::sort(sorted);
  const std::ptrdiff_t count = std::ssize(errors), cut = count / 5;
  const float mean =
      std::reduce(sorted.begin() + cut, sorted.end() - cut) / static_cast<float>(count - 2 * cut);
  const auto off = [&](std::ptrdiff_t at) {
    return std::clamp(errors[at % count], sorted[cut], sorted[count - 1 - cut]) - mean;
  };
  // The noise of spokes that lie three voxels apart drops out of these products.
  const std::ptrdiff_t apart = std::clamp<std::ptrdiff_t>(
      std::lround(3 * ring_samples * ring_spokes / (2 * pi * (radius + 1))), 3, count / 4);
  float uneven = 0;
  for (std::ptrdiff_t at = 0; at < count; ++at) uneven += off(at) * off(at + apart);
  uneven = 2 * std::max(uneven, 0.0F) / static_cast<float>(count);
  return mean * mean > uneven ? mean - uneven / mean : 0;
}

}  // namespace

std::vector<float> ring_profile(const Image& slice, int radii, float level, RingWidth width) {
  std::vector<std::vector<float>> diameters(ring_spokes / 2), errors(radii);
  for (int index = 0; index < ring_spokes / 2; ++index)
    diameters[index] = diameter_of(slice, index, radii);
  SpokeErrors spoke(level, noise_of(diameters));
  for (const int way : {1, -1}) {
    for (const std::vector<float>& values : diameters) {
      for (int radius = 0; radius < radii; ++radius) {
        if (const auto error = spoke.at(values, radii - 1 + way * radius, width))
          errors[radius].push_back(*error);
      }
    }
  }
  // In a noisy slice, one spoke does not show the edge of a round part, but their mean does.
  std::vector<float> mean(diameters.front().size());
  for (const std::vector<float>& values : diameters) {
    for (std::size_t at = 0; at < mean.size(); ++at)
      mean[at] += (values[at] + values[mean.size() - 1 - at]) / ring_spokes;
  }
  mean = smoothed({2 * radii - 1, 1, mean}, ring_samples).pixels;
  const SpokeErrors noiseless(level, 0);
  Image profile{radii, 1, std::vector<float>(radii)};
  for (int radius = 0; radius < radii; ++radius) {
    if (width == RingWidth::wide && noiseless.near_edge(mean, radii - 1 + radius)) continue;
    if (std::ssize(errors[radius]) > (width == RingWidth::thin ? 0.3 : 0.55) * ring_spokes)
      profile.pixels[radius] = common_error(errors[radius], radius);
  }
  // Pairs of neighbours take the object's own curvature for a smooth error.
  if (width == RingWidth::thin)
    std::ranges::transform(profile.pixels, smoothed(profile, 3 * ring_samples).pixels,
                           profile.pixels.begin(), std::minus{});
  return profile.pixels;
}

}  // namespace feldspar
