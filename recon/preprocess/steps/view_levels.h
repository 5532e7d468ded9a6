#pragma once

#include <stop_token>
#include <vector>

#include "recon/preprocess/intensity.h"

namespace feldspar {

/// How bright each view is, as transmission.
struct ViewLevels {
  std::vector<float> air;  ///< Empty if the object hides all air.
  std::vector<float> behind_object;
};

/// Reads a few rows of every view.
ViewLevels view_levels(const ProjectionSource& source, const Intensity& intensity,
                       const std::stop_token& stop);

}  // namespace feldspar
