#pragma once

// From geometry in double precision to the linear functions that kernels evaluate.

#include "recon/geometry/geometry.h"
#include "recon/geometry/grid.h"
#include "recon/methods/voxel_matrix.h"

namespace feldspar {

/// `of_point` must be linear over the detector.
template <typename Function>
PixelPlane pixel_plane(const Geometry& geometry, const View& view, const Function& of_point) {
  const Vec3 first = pixel_position(geometry, view, 0, 0);
  const double at_first = of_point(first);
  return {static_cast<float>(at_first),
          static_cast<float>(of_point(first + view.column_step) - at_first),
          static_cast<float>(of_point(first + view.row_step) - at_first)};
}

VoxelPlane voxel_plane(const Grid& grid, const std::array<double, 4>& row);
VoxelMatrix voxel_matrix(const Grid& grid, const ProjectionMatrix& matrix);

}  // namespace feldspar
