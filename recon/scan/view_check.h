#pragma once

#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "recon/options/options.h"
#include "recon/scan/projection_source.h"

namespace feldspar {

enum class ViewFault {
  none,
  missing,  ///< The view cannot be read, or others are missing just before it.
  blank,
  saturated,
  repeated,  ///< A copy of another view.
  exposure,  ///< Its air is much brighter or darker than in the views around it.
};

struct ViewCheck {
  double mean = 0;  ///< Of the pixels as stored; NaN if they cannot be read.
  ViewFault fault = ViewFault::none;
  std::string reason;  ///< The fault in words for the user.
};

/// Looks at every view; of a large scan, at the rows that show most. `angles_deg` may be empty. Air
/// is taken to be bright if the pixels are integers, unless `kind` says what they are.
std::vector<ViewCheck> check_views(const ProjectionSource& source,
                                   std::span<const double> angles_deg,
                                   const std::stop_token& stop = {},
                                   std::optional<InputKind> kind = {});

/// The share of the pixels that are at the detector's limit.
double saturated_share(std::span<const float> pixels, const StackLayout& layout);

/// Without folders, so that a warning reads the same from wherever the scan is opened.
std::string short_name(const ProjectionSource& source, int view);

}  // namespace feldspar
