#pragma once

#include <array>
#include <optional>

#include "recon/volume/slicing.h"

namespace feldspar {

/// Looks at `focus` against the normal of `axes`.
struct Camera {
  /// Across the shorter side of the view, which is also the unit of all places and moves below.
  static constexpr double view_angle_deg = 30;

  Vec3 focus;
  PlaneAxes axes;
  double distance_mm = 1;

  Vec3 eye() const { return focus + distance_mm * axes.normal(); }
  /// Right and up from the view's centre; empty behind the eye.
  std::optional<std::array<double, 2>> place_of(Vec3 point) const;

  /// These move the object as if the pointer held it.
  void orbit(double right, double up);
  void pan(double right, double up);

  bool operator==(const Camera&) const = default;
};

/// Shows all of `bounds` from any side.
Camera fitted_camera(const Bounds& bounds, const PlaneAxes& axes);

}  // namespace feldspar
