#pragma once

#include "recon/geometry/geometry.h"

namespace feldspar {

inline constexpr Vec3 rotation_axis{0, 0, 1};

/// The horizontal unit vectors of a view.
struct Bearings {
  Vec3 toward_source;
  Vec3 across;

  explicit Bearings(double source_angle_rad)
      : toward_source{std::sin(source_angle_rad), -std::cos(source_angle_rad), 0},
        across{-toward_source.y, toward_source.x, 0} {}
  Bearings(Beam beam, const View& view) : Bearings(source_angle_rad(beam, view)) {}
};

}  // namespace feldspar
