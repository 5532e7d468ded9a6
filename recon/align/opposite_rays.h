#pragma once

#include "recon/align/orbit.h"
#include "recon/align/small_views.h"
#include "recon/geometry/circular.h"

namespace feldspar {

/// A trial alignment, as changes to the job's own.
struct Pose {
  double offset_px = 0;
  double tilt_deg = 0;
  bool reversed = false;
};

/// The line integrals of one direction, measured from the front and from behind; NaN where a ray is
/// missing. Images are transposed, as in SmallViews: at(level, place).
struct RayPairs {
  Image front, back;
  double first_lateral_mm = 0, lateral_step_mm = 0;  ///< Distance from the axis, by place.
  double first_height_mm = 0, height_step_mm = 0;    ///< Above the source, by level.
};

/// What is compared, since it is blind to drift and to uneven lighting.
inline float slope_at(const Image& rays, int level, int place) {
  return rays.at(level, place + 1) - rays.at(level, place - 1);
}

/// Sorts a scan's rays into pairs that pass the axis at one distance and height, from opposite
/// sides. With the right pose the two agree: exactly in the source's plane, nearly so off it.
class OppositeRays {
 public:
  /// Keeps references to all three.
  OppositeRays(const Job& job, const Orbit& orbit, const SmallViews& views);

  /// `most_levels` limits the number of heights.
  RayPairs pairs(const Pose& pose, double direction_rad, int most_levels) const;

  const Orbit& orbit() const { return orbit_; }
  const SmallViews& views() const { return views_; }
  /// How far the sampled rays move to the side for a change of the offset.
  double lateral_mm_per_px() const { return lateral_mm_per_px_; }
  /// The same for a change of the tilt, at a height of 1 mm.
  double turn_per_deg() const { return turn_per_deg_; }
  /// The share of the detector's width that has an opposite.
  double overlap(const Pose& pose) const;
  /// Zero for a parallel beam.
  double source_to_axis_mm() const { return circle_.source_to_axis_mm; }

 private:
  /// From a pixel of the job to the small pixel that holds its ray if the pose is right.
  using PixelMap = std::array<std::array<double, 3>, 2>;

  PixelMap pixel_map(const Pose& pose) const;
  void sample(const PixelMap& map, bool reversed, double direction_rad, double lateral_mm,
              const RayPairs& grid, std::span<float> levels) const;

  const Job& job_;
  const Orbit& orbit_;
  const SmallViews& views_;
  Geometry first_view_;
  CircularScan circle_;
  std::vector<ProjectionMatrix> matrices_;  ///< By place in the orbit.
  double source_height_mm_ = 0;
  double lateral_mm_per_px_ = 0;
  double height_mm_per_px_ = 0;
  double turn_per_deg_ = 0;
};

}  // namespace feldspar
