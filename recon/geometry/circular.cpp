#include "recon/geometry/circular.h"

#include "recon/geometry/bearings.h"

namespace feldspar {
namespace {

/// The numbers of a circular scan, for one view.
struct Placement {
  double source_to_axis = 0, source_to_detector = 0;
  double column_pitch = 0, row_pitch = 0;
  double axis_offset = 0, central_row = 0;
  double tilt = 0, slant = 0;
};

Placement combine(const Placement& a, double factor, const Placement& b) {
  Placement sum;
  for (const auto member :
       {&Placement::source_to_axis, &Placement::source_to_detector, &Placement::column_pitch,
        &Placement::row_pitch, &Placement::axis_offset, &Placement::central_row, &Placement::tilt,
        &Placement::slant}) {
    sum.*member = a.*member + factor * b.*member;
  }
  return sum;
}

Placement placement_of(const CircularScan& scan) {
  return {.source_to_axis = scan.source_to_axis_mm,
          .source_to_detector = scan.source_to_detector_mm,
          .column_pitch = scan.pixel_mm[0],
          .row_pitch = scan.pixel_mm[1],
          .axis_offset = scan.axis_offset_px,
          .central_row = scan.central_row_px.value_or((scan.rows - 1) / 2.0),
          .tilt = radians(scan.tilt_deg),
          .slant = radians(scan.slant_deg)};
}

double centre_column(const Geometry& geometry) { return (geometry.columns - 1) / 2.0; }
double downward_sign(const View& view) { return view.row_step.z <= 0 ? 1 : -1; }

Placement placement_of(const Geometry& geometry, const View& view) {
  const bool cone = geometry.beam == Beam::cone;
  const Bearings bearings(geometry.beam, view);
  const DetectorPoint axis =
      project(projection_matrix(geometry, view), {0, 0, cone ? view.source.z : 0});
  const Vec3 u = normalised(view.column_step);
  const Vec3 v = normalised(view.row_step);
  Vec3 normal = normalised(cross(u, v));
  if (dot(normal, bearings.toward_source) < 0) normal = -normal;
  const double radius = cone ? std::hypot(view.source.x, view.source.y) : 0;
  return {.source_to_axis = radius,
          .source_to_detector = radius / axis.depth,
          .column_pitch = length(view.column_step),
          .row_pitch = length(view.row_step),
          .axis_offset = axis.column - centre_column(geometry),
          .central_row = axis.row,
          .tilt = std::atan(-dot(v, bearings.across) / dot(u, bearings.across)),
          .slant = -downward_sign(view) * std::asin(normal.z)};
}

/// Changes a view's placement. The detector pivots about the point that the central ray meets.
View replaced(const Geometry& geometry, const View& view, const Placement& to) {
  const Placement from = placement_of(geometry, view);
  const Placement change = combine(to, -1, from);
  const Bearings bearings(geometry.beam, view);
  const Vec3 normal = normalised(cross(view.column_step, view.row_step));
  const auto turned = [&](Vec3 step) {
    return rotated(rotated(normalised(step), normal, change.tilt), bearings.across,
                   downward_sign(view) * change.slant);
  };
  View result{.source = view.source,
              .column_step = to.column_pitch * turned(view.column_step),
              .row_step = to.row_pitch * turned(view.row_step)};
  Vec3 pivot =
      pixel_position(geometry, view, centre_column(geometry) + from.axis_offset, from.central_row);
  if (geometry.beam == Beam::cone) {
    result.source = view.source + change.source_to_axis * bearings.toward_source;
    pivot = pivot + (change.source_to_axis - change.source_to_detector) * bearings.toward_source;
  }
  result.detector_centre = pivot - to.axis_offset * result.column_step -
                           (to.central_row - (geometry.rows - 1) / 2.0) * result.row_step;
  return result;
}

View turned_about_axis(const View& view, double angle_rad) {
  const auto turn = [&](Vec3 a) { return rotated(a, rotation_axis, angle_rad); };
  return {turn(view.source), turn(view.detector_centre), turn(view.column_step),
          turn(view.row_step)};
}

}  // namespace

std::vector<double> even_angles_deg(int views, double arc_deg) {
  std::vector<double> angles(views);
  for (int view = 0; view < views; ++view) angles[view] = arc_deg * view / views;
  return angles;
}

Geometry circular_geometry(const CircularScan& scan) {
  Geometry geometry{.beam = scan.beam, .columns = scan.columns, .rows = scan.rows};
  const View upright{.source = {0, scan.beam == Beam::cone ? -1.0 : 1.0, 0},
                     .column_step = {1, 0, 0},
                     .row_step = {0, 0, -1}};
  const View first = replaced(geometry, upright, placement_of(scan));
  for (const double angle : scan.angles_deg) {
    geometry.views.push_back(turned_about_axis(first, radians(angle)));
  }
  return geometry;
}

CircularScan nearest_circular_scan(const Geometry& geometry) {
  Placement mean;
  std::vector<double> angles;
  for (const View& view : geometry.views) {
    mean = combine(mean, 1.0 / geometry.views.size(), placement_of(geometry, view));
    const double angle = degrees(source_angle_rad(geometry.beam, view));
    angles.push_back(angles.empty() ? angle
                                    : angles.back() + std::remainder(angle - angles.back(), 360));
  }
  // Rounding error would otherwise show as 999.9999999999985 mm.
  const auto tidy = [](double value) { return std::round(value * 1e9) / 1e9 + 0.0; };
  return {.beam = geometry.beam,
          .source_to_axis_mm = tidy(mean.source_to_axis),
          .source_to_detector_mm = tidy(mean.source_to_detector),
          .pixel_mm = {tidy(mean.column_pitch), tidy(mean.row_pitch)},
          .columns = geometry.columns,
          .rows = geometry.rows,
          .angles_deg = angles,
          .axis_offset_px = tidy(mean.axis_offset),
          .central_row_px = tidy(mean.central_row),
          .tilt_deg = tidy(degrees(mean.tilt)),
          .slant_deg = tidy(degrees(mean.slant))};
}

Geometry adjusted(const Geometry& geometry, const CircularScan& wanted) {
  const CircularScan present = nearest_circular_scan(geometry);
  const Placement change = combine(placement_of(wanted), -1, placement_of(present));
  Geometry result = geometry;
  for (std::size_t i = 0; i < result.views.size(); ++i) {
    View& view = result.views[i];
    view = replaced(geometry, view, combine(placement_of(geometry, view), 1, change));
    view = turned_about_axis(view, radians(wanted.angles_deg[i] - present.angles_deg[i]));
  }
  return result;
}

}  // namespace feldspar
