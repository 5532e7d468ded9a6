#pragma once

#include <optional>

#include "recon/volume/slicing.h"

namespace feldspar {

/// From a volume's frame to that of the part in it, about their common origin.
struct Rotation {
  /// The part's axes, in the volume's frame.
  std::array<Vec3, 3> rows = Grid{}.axes;

  /// About x, then y, then z.
  static Rotation by_angles(Vec3 angles_deg);
  /// The one that turns `from` into `to`.
  static Rotation between(const PlaneAxes& from, const PlaneAxes& to);

  Vec3 angles_deg() const;
  Rotation inverse() const;
  /// `first`, and then this.
  Rotation after(const Rotation& first) const;

  Vec3 operator()(Vec3 point) const {
    return {dot(rows[0], point), dot(rows[1], point), dot(rows[2], point)};
  }
  PlaneAxes operator()(const PlaneAxes& axes) const {
    return {(*this)(axes.right), (*this)(axes.up)};
  }
  Plane operator()(Plane plane) const;
  Grid operator()(Grid grid) const;
  /// Around the turned box.
  Bounds operator()(const Bounds& bounds) const;

  bool operator==(const Rotation&) const = default;
};

/// The least turn that lays the plane through three points parallel to `level`. Empty if they lie
/// in a line.
std::optional<Rotation> levelling(const std::array<Vec3, 3>& points, const PlaneAxes& level);
/// The turn within `level` that has a line run to its right. Empty if it stands across that plane.
std::optional<Rotation> heading(Vec3 from, Vec3 to, const PlaneAxes& level);

}  // namespace feldspar
