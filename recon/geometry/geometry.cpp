#include "recon/geometry/geometry.h"

namespace feldspar {

Vec3 pixel_position(const Geometry& geometry, const View& view, double column, double row) {
  return view.detector_centre + (column - (geometry.columns - 1) / 2.0) * view.column_step +
         (row - (geometry.rows - 1) / 2.0) * view.row_step;
}

double source_angle_rad(Beam beam, const View& view) {
  const Vec3 toward_source = beam == Beam::cone ? view.source : -view.source;
  return std::atan2(toward_source.x, -toward_source.y);
}

ProjectionMatrix projection_matrix(const Geometry& geometry, const View& view) {
  // Inverts point = origin + a * column_step + b * row_step + c * ray by Cramer's rule.
  const Vec3 first_pixel = pixel_position(geometry, view, 0, 0);
  const Vec3 ray = ray_to(geometry.beam, view, first_pixel);
  const Vec3 origin = geometry.beam == Beam::cone ? view.source : first_pixel;
  const Vec3 normal = cross(view.column_step, view.row_step);
  const auto matrix_row = [&](Vec3 direction) {
    const Vec3 d = direction / dot(normal, ray);
    return std::array{d.x, d.y, d.z, -dot(d, origin)};
  };
  return {matrix_row(cross(view.row_step, ray)), matrix_row(cross(ray, view.column_step)),
          geometry.beam == Beam::cone ? matrix_row(normal) : std::array{0.0, 0.0, 0.0, 1.0}};
}

DetectorPoint project(const ProjectionMatrix& matrix, Vec3 point) {
  const auto apply = [&](const std::array<double, 4>& m) {
    return m[0] * point.x + m[1] * point.y + m[2] * point.z + m[3];
  };
  const double depth = apply(matrix[2]);
  return {apply(matrix[0]) / depth, apply(matrix[1]) / depth, depth};
}

}  // namespace feldspar
