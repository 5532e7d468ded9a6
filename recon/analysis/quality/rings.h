#pragma once

#include "recon/analysis/quality/circle.h"

namespace feldspar {

struct Rings {
  Curve profile;  ///< Departure from the smooth trend, against mm from the axis.
  double rms = 0;
};

/// The narrow rings about `axis` within the inner 90% of the circle.
Rings find_rings(const Section& section, const Circle& outline, Vec3 axis);

}  // namespace feldspar
