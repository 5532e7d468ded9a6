#pragma once

#include "recon/scan/projection_source.h"
#include "recon/volume/volume.h"

namespace feldspar {

/// A box in mm, along the axes of a volume's frame.
struct Bounds {
  Vec3 low, high;

  Vec3 centre() const { return 0.5 * (low + high); }
  Vec3 size() const { return high - low; }
  /// Bit a of `index` chooses the high side of axis a.
  Vec3 corner(int index) const;
  Vec3 clamped(Vec3 point) const;
  void include(Vec3 point);
  bool operator==(const Bounds&) const = default;
};

/// To include points in.
inline constexpr Bounds no_bounds{{HUGE_VAL, HUGE_VAL, HUGE_VAL},
                                  {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL}};

/// Around the voxels' outer faces.
Bounds bounds_of(const Grid& grid);
/// The smallest box that holds every voxel whose centre is within `bounds`; it may be empty.
Box voxels_within(const Grid& grid, const Bounds& bounds);
/// From the voxel at or before each side to the one at or after it. Never empty.
Box box_around(const Grid& grid, const Bounds& bounds);
/// The grid of just the voxels in `box`.
Grid grid_of(const Grid& grid, const Box& box);
bool is_left_handed(const Grid& grid);
/// The fractional voxel indices of a point.
Vec3 index_of(const Grid& grid, Vec3 point);
/// The centre of the voxel that holds a point, or of the one nearest to it.
Vec3 nearest_voxel(const Grid& grid, Vec3 point);
/// How far a step along the unit vector `direction` must be to reach the next voxel.
double voxel_pitch_mm(const Grid& grid, Vec3 direction);

int nearest_axis(Vec3 direction);
bool is_along_an_axis(Vec3 direction);

/// Borrowed values on a grid. Nothing outside `readable` is touched, so a run may still write
/// there.
struct Voxels {
  const float* values = nullptr;
  Grid grid;
  Box readable;

  const float* row(std::int64_t j, std::int64_t k) const {
    return values + (k * grid.size[1] + j) * grid.size[0];
  }
  float at(std::int64_t i, std::int64_t j, std::int64_t k) const { return row(j, k)[i]; }
};

Voxels voxels_of(const Volume& volume);

enum class Interpolation { nearest, linear };

/// NaN outside the readable voxels.
float value_at(const Voxels& voxels, Vec3 point, Interpolation interpolation);

/// How a picture lies in a volume's frame. Its normal points at the viewer, so it is not mirrored.
struct PlaneAxes {
  Vec3 right{1, 0, 0};
  Vec3 up{0, 1, 0};

  Vec3 normal() const { return cross(right, up); }
  bool operator==(const PlaneAxes&) const = default;
};

/// A raster of square pixels through a volume, with row 0 at the top.
struct Plane {
  Vec3 centre;
  PlaneAxes axes;
  double pixel_mm = 1;
  int columns = 0;
  int rows = 0;

  Vec3 position(double column, double row) const {
    return centre + pixel_mm * ((column - 0.5 * (columns - 1)) * axes.right -
                                (row - 0.5 * (rows - 1)) * axes.up);
  }
  bool operator==(const Plane&) const = default;
};

/// The square through `point` that shows all of `bounds`, for axes along the frame's own.
Plane plane_across(const Bounds& bounds, const PlaneAxes& axes, Vec3 point, int pixels);

enum class SlabMode { single, mean, maximum, minimum };

struct Sampling {
  Interpolation interpolation = Interpolation::linear;
  SlabMode slab = SlabMode::single;
  double thickness_mm = 0;

  /// The layers of a slab on either side of its middle one, which lie a voxel apart.
  int reach(const Grid& grid, Vec3 normal) const;
  bool operator==(const Sampling&) const = default;
};

/// value_at() for each pixel, for the figures and reports that are made without VTK.
Image sample_plane(const Voxels& voxels, const Plane& plane,
                   Interpolation interpolation = Interpolation::linear);

}  // namespace feldspar
