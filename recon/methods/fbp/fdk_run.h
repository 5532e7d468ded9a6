#pragma once

#include "recon/methods/run_context.h"
#include "recon/volume/volume_sink.h"

namespace feldspar {

/// A back end, with its share of the memory.
struct FdkWorker {
  Backend& backend;
  Capacity capacity;
};

/// Begins, fills and commits the sink. The run's back end and the `helpers` take slabs from one
/// queue, each on a thread of its own.
void run_fdk(const RunContext& run, VolumeSink& sink, std::span<const FdkWorker> helpers = {});

}  // namespace feldspar
