#include "recon/analysis/quality/statistics.h"

#include <algorithm>

namespace feldspar {

// Welford's update, which stays exact where the mean is large beside the spread.
void Statistics::add(double value) {
  const double offset = value - mean_;
  mean_ += offset / ++count_;
  squares_ += offset * (value - mean_);
  minimum_ = std::fmin(minimum_, value);
  maximum_ = std::fmax(maximum_, value);
}

double Section::pitch_mm() const {
  return std::max(voxel_pitch_mm(voxels.grid, axes.right), voxel_pitch_mm(voxels.grid, axes.up));
}

void Section::for_each_within(Vec3 centre, double half_width_mm, double half_height_mm,
                              const std::function<void(const PlaneVoxel&)>& visit) const {
  const Grid& grid = voxels.grid;
  const Vec3 index = index_of(grid, centre);
  const Vec3 to_voxel =
      grid.position(std::round(index.x), std::round(index.y), std::round(index.z)) - centre;
  const Bounds bounds = bounds_of(grid);
  // The places along one direction that lie on voxel centres, within both rectangle and volume.
  const auto places = [&](Vec3 direction, double half_mm) {
    const double pitch = voxel_pitch_mm(grid, direction), first = dot(to_voxel, direction);
    const double middle = dot(bounds.centre() - centre, direction);
    const double low = std::max(-half_mm, middle - 0.5 * length(bounds.size()));
    const double high = std::min(half_mm, middle + 0.5 * length(bounds.size()));
    const double start = first + pitch * std::ceil((low - first) / pitch);
    std::vector<double> result;
    for (int step = 0; step * pitch < high - start; ++step) result.push_back(start + step * pitch);
    return result;
  };
  const std::vector<double> columns = places(axes.right, half_width_mm);
  for (const double up_mm : places(axes.up, half_height_mm)) {
    for (const double right_mm : columns) {
      const Vec3 point = centre + right_mm * axes.right + up_mm * axes.up;
      const float value = value_at(voxels, point, Interpolation::nearest);
      if (std::isfinite(value)) visit({right_mm, up_mm, value});
    }
  }
}

Statistics Section::in_annulus(Vec3 centre, double inner_mm, double outer_mm) const {
  Statistics statistics;
  for_each_within(centre, outer_mm, outer_mm, [&](const PlaneVoxel& voxel) {
    if (voxel.radius_mm() >= inner_mm && voxel.radius_mm() < outer_mm) statistics.add(voxel.value);
  });
  return statistics;
}

}  // namespace feldspar
