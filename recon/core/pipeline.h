#pragma once

#include "recon/core/backend.h"
#include "recon/core/progress_meter.h"
#include "recon/core/slice_queue.h"
#include "recon/core/volume_sink.h"

namespace feldspar {

/// Where slabs come from and go to.
struct SlabRoute {
  const Job& job;
  SliceQueue& queue;
  VolumeSink& sink;
  ProgressMeter& meter;
};

/// Takes slabs from the projections through one pass to the sink, until the queue has no more.
void run_slabs(const SlabRoute& route, FdkPass& pass, const PassContext& context);

}  // namespace feldspar
