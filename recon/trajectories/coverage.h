#pragma once

#include <vector>

#include "recon/geometry/bearings.h"
#include "recon/geometry/geometry.h"

namespace feldspar {

/// Which rays a scan measures, and how often.
///
/// A ray's fan coordinate is the tangent of its angle to the axis, seen from above, or for a
/// parallel beam its distance from the axis in mm. It is positive toward (cos b, sin b).
struct Coverage {
  Beam beam = Beam::cone;
  /// The angle that each view stands for. Uneven steps and repeated views are settled here.
  std::vector<double> view_share_rad;

  bool short_scan = false;
  double arc_rad = 0;  ///< From the first view to the last, in a short scan.
  std::vector<double> angle_in_arc_rad;

  bool offset_detector = false;
  /// The fan coordinates that every view reaches.
  double fan_low = 0, fan_high = 0;

  double field_radius_mm = 0;
  /// The stretch of the axis that every view sees.
  double field_bottom_mm = 0, field_top_mm = 0;

  bool needs_redundancy_weights() const { return short_scan || offset_detector; }
};

/// The fan coordinate of the ray to `point` is lateral / depth; both are linear in the point.
struct FanParts {
  double lateral = 0, depth = 1;
};
inline FanParts fan_parts(Beam beam, const View& view, Vec3 point) {
  const Bearings bearings(beam, view);
  if (beam == Beam::parallel) return {.lateral = dot(point, bearings.across)};
  const Vec3 ray = point - view.source;
  return {.lateral = dot(ray, bearings.across), .depth = -dot(ray, bearings.toward_source)};
}

}  // namespace feldspar
