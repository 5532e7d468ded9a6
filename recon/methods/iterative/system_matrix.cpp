#include "recon/methods/iterative/operators.h"
#include "recon/methods/kernel_geometry.h"

namespace feldspar {
namespace {

template <typename Function>
PixelVector pixel_vector(const Geometry& geometry, const View& view, const Function& of_point) {
  const auto part = [&](int axis) {
    return pixel_plane(geometry, view, [&](Vec3 point) { return of_point(point)[axis]; });
  };
  return {part(0), part(1), part(2)};
}

}  // namespace

SystemMatrix::SystemMatrix(const Geometry& geometry, const Grid& grid)
    : shape(shape_of(grid)), columns(geometry.columns), rows(geometry.rows) {
  for (const View& view : geometry.views) {
    const auto ray = [&](Vec3 pixel) { return ray_to(geometry.beam, view, pixel); };
    const auto start = [&](Vec3 pixel) {
      return in_steps(grid, (geometry.beam == Beam::cone ? view.source : pixel) - grid.origin);
    };
    rays.push_back({.start = pixel_vector(geometry, view, start),
                    .direction = pixel_vector(
                        geometry, view, [&](Vec3 pixel) { return in_steps(grid, ray(pixel)); }),
                    .direction_mm = pixel_vector(geometry, view, ray)});
    matrices.push_back(voxel_matrix(grid, projection_matrix(geometry, view)));
  }
}

}  // namespace feldspar
