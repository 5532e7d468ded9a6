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

/// A run of voxels along k casts a straight line on the detector. This is its start.
struct RunShadow {
  float magnify = 0;  ///< 1 / depth.
  float column = 0, row = 0;
  float rows_per_k = 0, columns_per_row = 0;
  /// As a share of the depth: n voxels on, the row is row + rows_per_k n / (1 + depth_per_k n).
  float depth_per_k = 0;
};

/// A voxel projects to (column / depth, row / depth), and is weighted by 1 / depth².
struct VoxelMatrix {
  VoxelPlane column, row, depth;

  FELDSPAR_HOST_DEVICE RunShadow shadow(float i, float j, float k) const {
    const float magnify = 1 / depth(i, j, k);
    const float at_column = column(i, j, k) * magnify;
    const float at_row = row(i, j, k) * magnify;
    const float rise = row.per_k - at_row * depth.per_k;
    return {magnify,
            at_column,
            at_row,
            rise * magnify,
            (column.per_k - at_column * depth.per_k) / rise,
            depth.per_k * magnify};
  }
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

/// How the detector stands to a run of voxels along k, in all views.
enum class Attitude {
  upright,  ///< Column and depth do not depend on k, and rows grow with it.
  tilted,   ///< The run's shadow also drifts slowly across the columns.
  slanted,  ///< The depth changes slowly too.
  oblique,  ///< Anything else.
};

struct SlabProjection {
  int size_i = 0, size_j = 0, size_k = 0;
  /// k counts the slab's slices from its last, so that rows grow with k.
  bool reversed = false;
  Attitude attitude = Attitude::oblique;
  /// Bounds on a run's shadow, unless oblique. The depth's step is a share of the depth.
  float most_rows_per_k = 0, most_columns_per_row = 0, most_depth_per_k = 0;
  std::vector<VoxelMatrix> views;
  WantedCylinder wanted;

  std::int64_t slice_voxels() const { return std::int64_t{size_i} * size_j; }
};

}  // namespace feldspar
