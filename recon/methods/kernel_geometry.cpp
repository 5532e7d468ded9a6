#include "recon/methods/kernel_geometry.h"

#include <algorithm>
#include <limits>

namespace feldspar {

VoxelPlane voxel_plane(const Grid& grid, const std::array<double, 4>& row) {
  const Vec3 direction{row[0], row[1], row[2]};
  return {static_cast<float>(dot(direction, grid.step(0))),
          static_cast<float>(dot(direction, grid.step(1))),
          static_cast<float>(dot(direction, grid.step(2))),
          static_cast<float>(dot(direction, grid.origin) + row[3])};
}

VoxelMatrix voxel_matrix(const Grid& grid, const ProjectionMatrix& matrix) {
  return {voxel_plane(grid, matrix[0]), voxel_plane(grid, matrix[1]), voxel_plane(grid, matrix[2])};
}

Vec3 in_steps(const Grid& grid, Vec3 displacement) {
  Vec3 steps;
  for (int axis = 0; axis < 3; ++axis) {
    const Vec3 normal = cross(grid.step((axis + 1) % 3), grid.step((axis + 2) % 3));
    steps[axis] = dot(normal, displacement) / dot(normal, grid.step(axis));
  }
  return steps;
}

RowRange rows_seeing(const Grid& grid, const Box& box, std::span<const ProjectionMatrix> views,
                     int detector_rows) {
  const auto points = corners(grid, box);
  double low = std::numeric_limits<double>::max();
  double high = -low;
  for (const ProjectionMatrix& matrix : views) {
    for (const Vec3& point : points) {
      const double row = project(matrix, point).row;
      low = std::min(low, row);
      high = std::max(high, row);
    }
  }
  // The slack covers the kernels' single precision.
  const double last_row = detector_rows - 1;
  const int first = static_cast<int>(std::clamp(std::floor(low - 0.01), 0.0, last_row));
  const int last = static_cast<int>(std::clamp(std::ceil(high + 0.01), 0.0, last_row));
  return {first, last - first + 1};
}

}  // namespace feldspar
