#include "recon/geometry/axis.h"

#include <Eigen/Dense>
#include <optional>

#include "recon/geometry/bearings.h"

namespace feldspar {

namespace {

/// (x, y, value) for each view.
using AxisSamples = std::vector<Vec3>;

/// The a and b of value = a x + b y + c, if these terms explain nine tenths of how it varies.
std::optional<Vec3> clear_slopes(const AxisSamples& samples) {
  Eigen::Matrix3d moments = Eigen::Matrix3d::Zero();
  Vec3 mean;
  for (const Vec3& sample : samples) mean = mean + sample / static_cast<double>(samples.size());
  for (const Vec3& sample : samples) {
    const Eigen::Vector3d part(sample.x - mean.x, sample.y - mean.y, sample.z - mean.z);
    moments += part * part.transpose();
  }
  const Eigen::Matrix2d spread = moments.topLeftCorner<2, 2>();
  // An arc of under about 60° is too nearly a line.
  if (!(spread.determinant() > 0.05 * std::pow(spread.trace(), 2))) return std::nullopt;
  const Eigen::Vector2d slopes = spread.inverse() * moments.topRightCorner<2, 1>();
  if (!(slopes.dot(moments.topRightCorner<2, 1>()) > 0.99 * moments(2, 2))) return std::nullopt;
  return Vec3{slopes.x(), slopes.y(), 0};
}

}  // namespace

AxisPlace find_axis(const Geometry& geometry) {
  AxisPlace axis;
  if (geometry.views.size() < 8) return axis;
  AxisSamples samples;
  samples.reserve(geometry.views.size());
  for (const View& view : geometry.views) samples.push_back(view.source);
  if (const auto slopes = clear_slopes(samples); slopes && length(*slopes) > radians(0.5)) {
    axis.hinge = normalised(cross(rotation_axis, *slopes));
    axis.lean_rad = std::atan(length(*slopes));
  }

  samples.clear();
  for (const View& view : moved(geometry, axis).views) {
    // Sources lie on a circle about the axis; a parallel beam's detector keeps its distance from
    // it.
    const Vec3 source = view.source, across = Bearings(geometry.beam, view).across;
    samples.push_back(
        geometry.beam == Beam::cone
            ? Vec3{source.x, source.y, (source.x * source.x + source.y * source.y) / 2}
            : Vec3{across.x, across.y, dot(view.detector_centre, across)});
  }
  const View& first = geometry.views.front();
  const double pixel_mm =
      length(first.column_step) * std::abs(projection_matrix(geometry, first)[2][3]);
  if (const auto centre = clear_slopes(samples); centre && length(*centre) > 2 * pixel_mm)
    axis.shift = *centre;
  return axis;
}

Geometry moved(Geometry geometry, const AxisPlace& axis) {
  if (axis == AxisPlace{}) return geometry;
  for (View& view : geometry.views) {
    view = {geometry.beam == Beam::cone ? axis.centred(view.source) : axis.upright(view.source),
            axis.centred(view.detector_centre), axis.upright(view.column_step),
            axis.upright(view.row_step)};
  }
  return geometry;
}

}  // namespace feldspar
