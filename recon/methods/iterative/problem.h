#pragma once

#include "recon/methods/backend.h"

namespace feldspar {

/// What an iterative method solves for a job. Whatever the rays pass through has to be in the
/// model, so the grid is grown to the field of view and the rows are cut to those that matter.
struct Problem {
  explicit Problem(const Job& job);

  RowRange rows;
  /// Cut to `rows`, with the views in the order of `source_views`.
  Geometry geometry;
  std::vector<int> source_views;
  /// Each is spread over the whole scan, and differs as much as it can from the one before.
  std::vector<ViewRange> subsets;
  Grid grid;
  Box wanted;  ///< The job's own voxels, within `grid`.
};

/// Memory and time. Throws a machine error, with the voxel size that would fit, if this does not.
Plan plan_iterations(const Job& job, const Problem& problem, const Capacity& capacity);

/// Throws a machine error unless so many volumes on `grid`, beside so many pixels, fit.
void check_fit(const Grid& grid, int volumes, std::int64_t pixels, const Capacity& capacity);

}  // namespace feldspar
