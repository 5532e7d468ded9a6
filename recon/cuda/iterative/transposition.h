#pragma once

// The exact transpose of Joseph's projector, without atomic additions: a voxel gathers from the
// rays that pass it. Rays along x, y and z take turns, as their weights differ in form.

#include "recon/cuda/iterative/operator_kernels.h"
#include "recon/methods/iterative/operators.h"

namespace feldspar {

/// Encloses a view's pixels that take part. The first two are negated, so that all are maxima.
struct PixelBounds {
  int left, top, right, bottom;
};

/// Voxels read up to so many pixels of a row at once, which may reach into zeros past its end.
inline constexpr int widest_strip = 6;
FELDSPAR_HOST_DEVICE int weighted_pitch(int columns) { return columns + widest_strip; }

struct Transposition {
  int axis = 0;
  float* weighted = nullptr;      ///< Room for the batch's rows, with their zeros.
  PixelBounds* bounds = nullptr;  ///< Room for each view's.
  ViewRays rays[views_transposed_at_once];
  VoxelMatrix matrices[views_transposed_at_once];
};

/// The same rays, with no part of a direction longer than 1, as the kernels below need them.
ViewRays with_short_directions(ViewRays view, int columns, int rows);

void launch_ray_weighting(const RayBatch& batch, const Transposition& work, cudaStream_t stream);

/// Voxels gather in runs, along y for rays along z and else along z.
inline constexpr int gathered_run = 3;
/// Adds to the volume from `first` to `end` along the runs; `first` is a multiple of the above.
void launch_gathering(const RayBatch& batch, const Transposition& work, float* volume, int first,
                      int end, cudaStream_t stream);

}  // namespace feldspar
