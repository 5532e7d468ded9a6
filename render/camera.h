#pragma once

#include <array>
#include <span>

#include "recon/volume/slicing.h"

namespace feldspar {

/// Looks at `focus` against the normal of `axes`, with parallel rays, so that a scale bar holds at
/// every depth.
struct Camera {
  Vec3 focus;
  PlaneAxes axes;
  /// Across the shorter side of the view, which is also the unit of all places and moves below. 0
  /// leaves it, and the focus, to fitted().
  double field_mm = 0;

  /// Right and up from the view's centre.
  std::array<double, 2> place_of(Vec3 point) const;

  /// These move the object as if the pointer held it.
  void orbit(double right, double up);
  void pan(double right, double up);

  /// If it has no field yet: with `points` filling a view of that shape.
  Camera fitted(std::span<const Vec3> points, int columns, int rows) const;

  bool operator==(const Camera&) const = default;
};

}  // namespace feldspar
