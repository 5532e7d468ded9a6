#pragma once

#include "recon/methods/backend.h"

namespace feldspar {

/// What an iterative method solves for a job. Whatever the rays pass through has to be in the
/// model, so the grid is grown to the field of view and the rows are cut to those that matter.
struct Problem {
  Problem(const Job& job, std::optional<std::int64_t> subset_views);

  RowRange rows;
  /// Cut to `rows`, with the views in the order of `source_views`.
  Geometry geometry;
  std::vector<int> source_views;
  /// Each is spread over the whole scan, and differs as much as it can from the one before.
  std::vector<ViewRange> subsets;
  Grid grid;
  Box wanted;  ///< The job's own voxels, within `grid`.
};

/// Throws a machine error, with the voxel size that would fit, unless so many volumes on `grid` fit
/// beside so many pixels.
void check_fit(const Grid& grid, int volumes, std::int64_t pixels, const Capacity& capacity);

}  // namespace feldspar
