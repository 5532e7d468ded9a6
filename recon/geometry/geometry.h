#pragma once

#include <array>
#include <vector>

#include "recon/base/vec3.h"

namespace feldspar {

enum class Beam { cone, parallel };

/// One projection, in mm, in the scanner frame: the rotation axis is z, through the origin.
struct View {
  Vec3 source;  ///< For a parallel beam, the unit direction in which the rays travel.
  Vec3 detector_centre;
  Vec3 column_step;  ///< From a pixel to the one in the next column.
  Vec3 row_step;

  bool operator==(const View&) const = default;
};

struct Geometry {
  Beam beam = Beam::cone;
  int columns = 0;
  int rows = 0;
  std::vector<View> views;
  /// Of a cylindrical detector, whose rows are arcs; 0 is flat. Views then give the plane that
  /// touches its middle. A Job's detector is always flat.
  double detector_radius_mm = 0;

  bool operator==(const Geometry&) const = default;
};

/// The frame that a volume is stated in.
enum class Frame {
  axis_z,  ///< The scanner frame.
  axis_y,  ///< RTK's, with rotation about y: (x, y, z) is the scanner's (x, z, -y).
};

constexpr Vec3 to_scanner_frame(Frame frame, Vec3 p) {
  return frame == Frame::axis_z ? p : Vec3{p.x, -p.z, p.y};
}
constexpr Vec3 from_scanner_frame(Frame frame, Vec3 p) {
  return frame == Frame::axis_z ? p : Vec3{p.x, p.z, -p.y};
}

/// The centre of a pixel. Indices start at 0 and may be fractional.
Vec3 pixel_position(const Geometry& geometry, const View& view, double column, double row);

/// The view with its centre at that pixel, which on a cylindrical detector also turns it.
View recentred(const Geometry& geometry, View view, double column, double row);

/// The detector's unit normal, on the side of the source.
Vec3 detector_normal(Beam beam, const View& view);

/// The direction of the ray that ends at `point`; for a cone beam, the whole way from the source.
inline Vec3 ray_to(Beam beam, const View& view, Vec3 point) {
  return beam == Beam::cone ? point - view.source : view.source;
}

/// Where a line through `point` comes closest to the z axis.
inline Vec3 nearest_to_axis(Vec3 point, Vec3 way) {
  return point - (point.x * way.x + point.y * way.y) / (way.x * way.x + way.y * way.y) * way;
}

/// The angle b at which the source lies in direction (sin b, -cos b).
double source_angle_rad(Beam beam, const View& view);

/// Maps (x, y, z, 1) to (column * w, row * w, w). w is the depth along the detector's normal as a
/// share of the detector's own depth, and 1 for a parallel beam.
using ProjectionMatrix = std::array<std::array<double, 4>, 3>;
ProjectionMatrix projection_matrix(const Geometry& geometry, const View& view);

struct DetectorPoint {
  double column = 0, row = 0, depth = 0;
};
DetectorPoint project(const ProjectionMatrix& matrix, Vec3 point);

/// The same for one point, and for a cylindrical detector too.
DetectorPoint shadow_of(const Geometry& geometry, const View& view, Vec3 point);

/// Whether a shadow lies on the detector.
inline bool is_seen(const Geometry& geometry, DetectorPoint point) {
  return point.depth > 0 && point.column >= -0.5 && point.column <= geometry.columns - 0.5 &&
         point.row >= -0.5 && point.row <= geometry.rows - 0.5;
}

/// No more than `most` of the views, spread evenly from the first to the last.
Geometry thinned(const Geometry& geometry, int most);

}  // namespace feldspar
