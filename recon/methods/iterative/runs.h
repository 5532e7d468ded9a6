#pragma once

#include "recon/methods/iterative/projection_request.h"
#include "recon/methods/run_context.h"
#include "recon/volume/volume_sink.h"

// Whole jobs that need the volume in the back end's memory all at once.
namespace feldspar {

/// The sum over views of the line integrals at each voxel's shadow, with no filter and no weights.
void run_backprojection(const RunContext& run, VolumeSink& sink);

/// The volume is on the job's grid.
void run_projection(const RunContext& run, const Volume& volume, const ProjectionRequest& wanted);

}  // namespace feldspar
