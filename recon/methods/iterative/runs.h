#pragma once

#include <functional>
#include <optional>
#include <span>

#include "recon/methods/run_context.h"
#include "recon/volume/volume_sink.h"

// Whole jobs that need the volume in the back end's memory all at once.
namespace feldspar {

/// One view's line integrals, on the job's detector: after any turning, crop and binning.
struct ProjectedView {
  int index = 0;
  int columns = 0, rows = 0;
  std::span<const float> computed;
  std::span<const float> measured;  ///< Empty unless asked for.

  /// The RMS difference of the two. Movement or a wrong geometry raises it.
  double residual() const;
};

/// What is wanted of a forward projection.
struct ProjectionRequest {
  /// Called from several threads at once.
  std::function<void(const ProjectedView&)> take;
  bool with_measured = false;
  std::optional<int> only_view;
};

/// The sum over views of the line integrals at each voxel's shadow, with no filter and no weights.
void run_backprojection(const RunContext& run, VolumeSink& sink);

/// The volume is on the job's grid.
void run_projection(const RunContext& run, const Volume& volume, const ProjectionRequest& wanted);

}  // namespace feldspar
