#pragma once

#include "recon/geometry/geometry.h"
#include "recon/geometry/grid.h"
#include "recon/scan/projection_source.h"

namespace feldspar {

/// The part of a scan that some voxels are interpolated from: at least one row of one view.
struct Sight {
  ViewRange views;
  RowRange rows;
};

/// For any geometry.
class Visibility {
 public:
  explicit Visibility(const Geometry& geometry);

  Sight of(const Grid& grid, const Box& box) const;

 private:
  int rows_;
  std::vector<ProjectionMatrix> matrices_;
};

}  // namespace feldspar
