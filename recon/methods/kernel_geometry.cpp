#include "recon/methods/kernel_geometry.h"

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

}  // namespace feldspar
