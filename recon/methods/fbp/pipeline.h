#pragma once

#include "recon/methods/backend.h"
#include "recon/methods/progress_meter.h"
#include "recon/volume/slice_queue.h"
#include "recon/volume/volume_sink.h"

namespace feldspar {

/// Where slabs come from and go to.
struct SlabRoute {
  const Job& job;
  SliceQueue& queue;
  VolumeSink& sink;
  ProgressMeter& meter;
  /// May be empty.
  std::function<void(ViewRange)> before_batch;
};

/// Whether a pass that was asked for Precision::fast has it.
Note precision_note(const FdkPass& pass);

/// Takes slabs from the projections through one pass to the sink, until the queue has no more.
void run_slabs(const SlabRoute& route, FdkPass& pass, const PassContext& context);

}  // namespace feldspar
