#include "recon/analysis/quality/rings.h"

#include <algorithm>

#include "recon/base/statistics.h"

namespace feldspar {
namespace {

constexpr int trend_reach = 7;
constexpr int sectors = 16;
constexpr std::size_t least_voxels = 4;

/// Each value less the median of those around it.
std::vector<float> without_trend(const std::vector<float>& values) {
  std::vector<float> result;
  const std::ptrdiff_t count = std::ssize(values);
  for (std::ptrdiff_t at = 0; at < count; ++at) {
    // The window narrows at the ends, where a lopsided one would take a slope for a ring.
    const std::ptrdiff_t reach = std::min<std::ptrdiff_t>({trend_reach, at, count - 1 - at});
    std::vector<float> around(values.begin() + at - reach, values.begin() + at + reach + 1);
    result.push_back(values[at] - quantile(around, 0.5));
  }
  return result;
}

/// The mean of the middle 60%, which an insert on the circle hardly moves.
float trimmed_mean(std::vector<float>& values) {
  std::ranges::sort(values);
  const std::size_t cut = values.size() / 5;
  Statistics middle;
  for (std::size_t at = cut; at < values.size() - cut; ++at) middle.add(values[at]);
  return middle.mean();
}

}  // namespace

// Alternate sectors make two halves that share their rings but not their noise.
Rings find_rings(const Section& section, const Circle& outline, Vec3 axis) {
  const double bin_mm = section.pitch_mm(), inner_mm = 0.9 * outline.radius_mm;
  const Vec3 offset = outline.centre - axis;
  const double right_mm = dot(offset, section.axes.right), up_mm = dot(offset, section.axes.up);
  const double nearest_mm = std::max(0.0, std::hypot(right_mm, up_mm) - inner_mm);
  std::vector<std::array<std::vector<float>, 2>> circles(
      static_cast<std::size_t>(2 * inner_mm / bin_mm) + 2);
  section.for_each_within(outline.centre, inner_mm, inner_mm, [&](PlaneVoxel voxel) {
    if (voxel.radius_mm() > inner_mm) return;
    voxel.right_mm += right_mm;
    voxel.up_mm += up_mm;
    const double turn = 0.5 + std::atan2(voxel.up_mm, voxel.right_mm) / (2 * pi);
    const auto circle = static_cast<std::size_t>((voxel.radius_mm() - nearest_mm) / bin_mm);
    circles[circle][static_cast<int>(sectors * turn) % 2].push_back(voxel.value);
  });

  std::vector<double> radii_mm, weights;
  std::array<std::vector<float>, 2> halves;
  for (std::size_t circle = 0; circle < circles.size(); ++circle) {
    auto& [first, second] = circles[circle];
    if (std::min(first.size(), second.size()) < least_voxels) continue;
    radii_mm.push_back(nearest_mm + (circle + 0.5) * bin_mm);
    weights.push_back(std::min(first.size(), second.size()));
    halves[0].push_back(trimmed_mean(first));
    halves[1].push_back(trimmed_mean(second));
  }
  const std::vector<float> first = without_trend(halves[0]), second = without_trend(halves[1]);
  Rings rings;
  double shared = 0, total_weight = 0;
  for (std::size_t at = 0; at < radii_mm.size(); ++at) {
    rings.profile.push_back({radii_mm[at], 0.5 * (first[at] + second[at])});
    shared += weights[at] * first[at] * second[at];
    total_weight += weights[at];
  }
  rings.rms = total_weight > 0 ? std::sqrt(std::max(0.0, shared / total_weight)) : not_a_number;
  return rings;
}

}  // namespace feldspar
