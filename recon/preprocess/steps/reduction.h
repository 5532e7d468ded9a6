#pragma once

#include <vector>

#include "recon/preprocess/job.h"

namespace feldspar {

struct Reduction {
  /// Left, right, top, bottom. The geometry's options refer to the images before crop and binning.
  std::array<std::int64_t, 4> crop_px{};
  std::array<std::int64_t, 2> binning{1, 1};
  std::string skipped_views;
  std::int64_t view_step = 1;

  bool operator==(const Reduction&) const = default;
};

/// Whether the rotation axis lies along the stored rows.
bool needs_turning(const Scan& scan, const Options& options);

/// The views that `skip-views` and `view-step` leave of a scan's `views`.
std::vector<int> kept_views(const Reduction& options, int views);

}  // namespace feldspar
