#pragma once

#include "recon/methods/iterative/operators.h"
#include "recon/methods/iterative/resampling.h"
#include "recon/methods/run_context.h"
#include "recon/preprocess/intensity.h"
#include "recon/volume/volume_sink.h"

// Moving views and volumes between the host and the memory of a back end's operators.
namespace feldspar {

/// Calls visit(index, values) in parallel for each unit of a piece.
PieceVisitor each_unit(std::int64_t unit,
                       std::function<void(std::int64_t, std::span<float>)> visit);

/// The line integrals of those views.
void load_views(const RunContext& run, const Intensity& intensity, Operators& operators,
                std::span<const int> views, const Resampling& resampling, Values to);

/// `volume` is on the job's own grid, so in RTK's frame its axes are permuted on the way.
void load_volume(Operators& operators, const Job& job, const Volume& volume, Values to);

/// A volume in a back end's memory, which has the job's own voxels at `wanted`.
struct HeldVolume {
  Operators& operators;
  Values values;
  Index3 size;
  Box wanted;
};

/// Hands on `count` of the job's own slices.
void read_slices(const Job& job, const HeldVolume& volume, std::int64_t first, std::int64_t count,
                 const std::function<void(const Box&, std::vector<float>)>& take);

/// Fills and commits the sink.
void deliver(const RunContext& run, const HeldVolume& volume, VolumeSink& sink);

}  // namespace feldspar
