#pragma once

#include <vector>

#include "recon/preprocess/job.h"

namespace feldspar {

/// Whether the rotation axis lies along the stored rows.
bool needs_turning(const Scan& scan, const Options& options);

/// The views that `skip-views` and `view-step` leave of a scan's `views`.
std::vector<int> kept_views(const Options& options, int views);

/// Takes a job's images from the stored ones to those that are reconstructed, and its geometry with
/// them: shifts, zingers, choice of views, crop, binning, and the quarter turn if `turn`.
void reduce(Job& job, const Scan& scan, bool turn);

}  // namespace feldspar
