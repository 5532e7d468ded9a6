#pragma once

#include "recon/methods/method.h"
#include "recon/volume/extremes.h"

namespace feldspar {

/// Whether one more slice is a small share of the job's work. Only for a method in slabs.
bool has_cheap_slices(const Job& job);

/// Reconstructs the job's middle slice across the rotation axis, unseen by the run's events.
Extremes middle_slice_extremes(const Method& method, const RunContext& run);

}  // namespace feldspar
