#pragma once

#include <span>

#include "recon/preprocess/job.h"
#include "recon/volume/volume.h"

namespace feldspar {

/// The voxels that every view sees: a cylinder, with conical ends if the beam is a cone or the
/// detector is tilted, and within any walls.
class FieldMask {
 public:
  explicit FieldMask(const Job& job);

  bool contains(Vec3 point) const;
  /// The first voxel of a row of the kernel grid that lies inside, and the one after the last.
  std::array<int, 2> kept(std::int64_t j, std::int64_t k) const;
  /// Zeroes what lies outside in some whole rows of one slice of the kernel grid.
  void apply(const Box& rows, std::span<float> values) const;

 private:
  bool in_cylinder(Vec3 point) const;

  Grid grid_;
  double radius_mm_;
  double bottom_mm_, top_mm_;
  double bottom_slope_, top_slope_;
  std::vector<Wall> walls_;
};

/// Past the mask's ends the object goes on: repeats the last voxel of each column there.
void fill_past_ends(Volume& masked);

}  // namespace feldspar
