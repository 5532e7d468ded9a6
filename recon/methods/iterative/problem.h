#pragma once

#include "recon/methods/backend.h"

namespace feldspar {

/// Where the pixels of a problem's detector lie among the job's, along one side.
struct Raster {
  double first = 0, step = 1;
  int count = 0;

  double operator()(double index) const { return first + step * index; }
};

/// How far from the axis a volume must reach to hold the object, and at least `margin` of the
/// field's radius beyond the field. It stays clear of the source.
double modelled_radius_mm(const Job& job, double margin);

struct Algorithm;

/// What an iterative method solves for a job. Whatever the rays pass through has to be in the
/// model, so the grid is grown to the object. The detector is cut to the rows that matter,
/// continued where the object leaves it, and resampled to suit the voxels.
struct Problem {
  /// With `region_margin`, the grid grows by just so many voxels, and the rest of the object is the
  /// caller's to take out of the views.
  Problem(const Job& job, const Algorithm& algorithm,
          std::optional<std::int64_t> region_margin = {});

  Raster across, down;
  RowRange rows;  ///< Of the job's detector, that `down` is made from.
  /// With the views in the order of `source_views`.
  Geometry geometry;
  std::vector<int> source_views;
  /// Each is spread over the whole scan, and differs as much as it can from the one before.
  std::vector<ViewRange> subsets;
  Grid grid;
  Box wanted;  ///< The job's own voxels, within `grid`.
  bool is_region = false;
};

/// Whether so many volumes on `grid` fit beside so many pixels.
bool fits(const Grid& grid, int volumes, std::int64_t pixels, const Capacity& capacity);

/// Throws a machine error unless they do. It suggests voxels that are `coarser` times as large, if
/// that is given, and else those with which the volumes alone would fit.
void check_fit(const Grid& grid, int volumes, std::int64_t pixels, const Capacity& capacity,
               std::optional<double> coarser = {});

}  // namespace feldspar
