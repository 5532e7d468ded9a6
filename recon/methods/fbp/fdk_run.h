#pragma once

#include "recon/methods/run_context.h"
#include "recon/volume/volume_sink.h"

namespace feldspar {

/// Begins, fills and commits the sink. The run's back end and its helpers take slabs from one
/// queue, each on a thread of its own.
void run_fdk(const RunContext& run, VolumeSink& sink);

}  // namespace feldspar
