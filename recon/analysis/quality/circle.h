#pragma once

#include <optional>

#include "recon/analysis/quality/statistics.h"

namespace feldspar {

/// Where a cylinder or a ball is cut.
struct Circle {
  Vec3 centre;
  double radius_mm = 0;
  /// The RMS distance of the edge from the circle, without its noise.
  double out_of_round_mm = 0;
};

/// The round, solid object in the plane through `point`, if there is one, wholly inside the volume
/// and at least 24 voxels across.
std::optional<Circle> find_circle(const Section& section, Vec3 point);

}  // namespace feldspar
