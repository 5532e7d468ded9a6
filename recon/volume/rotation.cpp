#include "recon/volume/rotation.h"

#include <algorithm>

namespace feldspar {
namespace {

Rotation about(Vec3 axis, double angle_rad) {
  Rotation rotation;
  for (Vec3& row : rotation.rows) row = rotated(row, axis, -angle_rad);
  return rotation;
}

Rotation into(const PlaneAxes& axes) { return {{axes.right, axes.up, axes.normal()}}; }

}  // namespace

Rotation Rotation::by_angles(Vec3 angles_deg) {
  Rotation whole;
  for (int axis = 0; axis < 3; ++axis)
    whole = about(Grid{}.axes[axis], radians(angles_deg[axis])).after(whole);
  return whole;
}

Rotation Rotation::between(const PlaneAxes& from, const PlaneAxes& to) {
  return into(to).inverse().after(into(from));
}

Vec3 Rotation::angles_deg() const {
  const double about_y = degrees(std::asin(std::clamp(-rows[2].x, -1.0, 1.0)));
  // A quarter turn about y makes the other two one.
  if (std::abs(rows[2].x) > 1 - 1e-12)
    return {degrees(std::atan2(-rows[1].z, rows[1].y)), about_y, 0};
  return {degrees(std::atan2(rows[2].y, rows[2].z)), about_y,
          degrees(std::atan2(rows[1].x, rows[0].x))};
}

Rotation Rotation::inverse() const {
  Rotation back;
  for (int axis = 0; axis < 3; ++axis)
    back.rows[axis] = {rows[0][axis], rows[1][axis], rows[2][axis]};
  return back;
}

Rotation Rotation::after(const Rotation& first) const {
  Rotation both = *this;
  for (Vec3& row : both.rows) row = first.inverse()(row);
  return both;
}

Plane Rotation::operator()(Plane plane) const {
  plane.centre = (*this)(plane.centre);
  plane.axes = (*this)(plane.axes);
  return plane;
}

Grid Rotation::operator()(Grid grid) const {
  grid.origin = (*this)(grid.origin);
  for (Vec3& axis : grid.axes) axis = (*this)(axis);
  return grid;
}

Bounds Rotation::operator()(const Bounds& bounds) const {
  Bounds around = no_bounds;
  for (int corner = 0; corner < 8; ++corner) around.include((*this)(bounds.corner(corner)));
  return around;
}

std::optional<Rotation> levelling(const std::array<Vec3, 3>& points, const PlaneAxes& level) {
  const Vec3 first = points[1] - points[0], second = points[2] - points[0];
  const Vec3 across = cross(first, second);
  if (!(length(across) > 0.02 * length(first) * length(second))) return std::nullopt;
  const Vec3 normal = normalised(dot(across, level.normal()) < 0 ? -across : across);
  const Vec3 hinge = cross(normal, level.normal());
  if (length(hinge) < 1e-12) return Rotation{};
  return about(normalised(hinge), std::atan2(length(hinge), dot(normal, level.normal())));
}

std::optional<Rotation> heading(Vec3 from, Vec3 to, const PlaneAxes& level) {
  const double right = dot(to - from, level.right), up = dot(to - from, level.up);
  if (!(std::hypot(right, up) > 0.1 * length(to - from))) return std::nullopt;
  return about(level.normal(), -std::atan2(up, right));
}

}  // namespace feldspar
