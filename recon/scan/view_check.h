#pragma once

#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "recon/scan/projection_source.h"

namespace feldspar {

enum class ViewFault {
  none,
  missing,  ///< The view cannot be read, or others are missing just before it.
  blank,
  saturated,
};

struct ViewCheck {
  double mean = 0;  ///< Of the pixels as stored; NaN if they cannot be read.
  ViewFault fault = ViewFault::none;
  std::string reason;  ///< The fault in words for the user.
};

/// Looks at every view; of large images, at bands of rows. `angles_deg` may be empty.
std::vector<ViewCheck> check_views(const ProjectionSource& source,
                                   std::span<const double> angles_deg,
                                   const std::stop_token& stop = {});

}  // namespace feldspar
