#pragma once

// From geometry in double precision to the linear functions that kernels evaluate.

#include <span>

#include "recon/geometry/geometry.h"
#include "recon/geometry/grid.h"
#include "recon/methods/voxel_matrix.h"
#include "recon/scan/projection_source.h"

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

/// A displacement in mm as so many steps along each of the grid's axes.
Vec3 in_steps(const Grid& grid, Vec3 displacement);

/// The rows, of a detector with `detector_rows`, that a box's voxels are interpolated from. At
/// least one.
RowRange rows_seeing(const Grid& grid, const Box& box, std::span<const ProjectionMatrix> views,
                     int detector_rows);

}  // namespace feldspar
