#pragma once

// Geometry as backprojection kernels see it; shared with CUDA.

#include <cstdint>
#include <vector>

#include "recon/preprocess/pixel_math.h"

namespace feldspar {

/// A linear function of a voxel's indices.
struct VoxelPlane {
  float per_i = 0, per_j = 0, per_k = 0, at_first = 0;

  FELDSPAR_HOST_DEVICE float operator()(float i, float j, float k) const {
    return at_first + per_k * k + per_j * j + per_i * i;
  }
};

/// A voxel projects to (column / depth, row / depth), and is weighted by 1 / depth².
struct VoxelMatrix {
  VoxelPlane column, row, depth;
};

/// Lets a kernel skip blocks of voxels that the field-of-view mask will clear anyway.
struct WantedCylinder {
  VoxelPlane x, y;
  float radius = 0;

  /// The block starts at voxel (i, j, k) and is (ni, nj, nk) voxels large.
  FELDSPAR_HOST_DEVICE bool misses(int i, int j, int k, int ni, int nj, int nk) const {
    const float hi = 0.5F * ni;
    const float hj = 0.5F * nj;
    const float hk = 0.5F * nk;
    const auto nearest = [&](const VoxelPlane& p) {
      const float reach = fabsf(p.per_i) * hi + fabsf(p.per_j) * hj + fabsf(p.per_k) * hk;
      return fmaxf(0, fabsf(p(i + hi - 0.5F, j + hj - 0.5F, k + hk - 0.5F)) - reach);
    };
    return nearest(x) * nearest(x) + nearest(y) * nearest(y) > radius * radius;
  }
};

struct SlabProjection {
  int size_i = 0, size_j = 0, size_k = 0;
  /// k counts the slab's slices from its last, so that rows grow with k.
  bool reversed = false;
  /// In every view, column and depth do not depend on k, and rows grow with it.
  bool upright = false;
  /// The most rows that one step in k moves, if upright.
  float most_rows_per_k = 0;
  std::vector<VoxelMatrix> views;
  WantedCylinder wanted;

  std::int64_t slice_voxels() const { return std::int64_t{size_i} * size_j; }
};

}  // namespace feldspar
