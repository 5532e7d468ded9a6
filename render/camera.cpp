#include "render/camera.h"

#include <algorithm>

#include "recon/volume/rotation.h"

namespace feldspar {

std::array<double, 2> Camera::place_of(Vec3 point) const {
  return {dot(point - focus, axes.right) / field_mm, dot(point - focus, axes.up) / field_mm};
}

void Camera::orbit(double right, double up) {
  axes.right = normalised(rotated(axes.right, axes.up, -pi * right));
  axes.up = normalised(rotated(cross(axes.normal(), axes.right), axes.right, pi * up));
}

void Camera::pan(double right, double up) {
  focus = focus - field_mm * (right * axes.right + up * axes.up);
}

Camera Camera::fitted(std::span<const Vec3> points, int columns, int rows) const {
  if (field_mm > 0) return *this;
  constexpr double margin = 1.08;
  const Rotation to_view = Rotation::between(axes, {});
  Bounds seen = no_bounds;
  for (const Vec3 point : points) seen.include(to_view(point));
  const double pixel_mm = std::max(seen.size().x / columns, seen.size().y / rows);
  return {to_view.inverse()(seen.centre()), axes, margin * pixel_mm * std::min(columns, rows)};
}

}  // namespace feldspar
