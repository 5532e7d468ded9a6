#pragma once

#include <string>

#include "recon/simulate/phantom.h"

namespace feldspar::testing {

/// A scan, and a way to reconstruct it, that a seed has chosen.
struct Draw {
  Scan scan;
  Options options;
  std::string story;
  /// Nothing is wrong with it, and all rays through the object are measured.
  bool sound = true;

  /// About the real axis.
  Phantom phantom;
  Vec3 axis_shift;
  double axis_lean = 0;  ///< About x.
  double pixel_mm = 0;   ///< At the axis, after binning.
  double row_mm = 0;

  Vec3 about_axis(Vec3 point) const { return rotated(point - axis_shift, {1, 0, 0}, -axis_lean); }
};

Draw draw(std::uint64_t seed);

}  // namespace feldspar::testing
