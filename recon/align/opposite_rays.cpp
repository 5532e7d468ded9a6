#include "recon/align/opposite_rays.h"

#include <algorithm>
#include <limits>

#include "recon/geometry/bearings.h"

namespace feldspar {
namespace {

constexpr float missing = std::numeric_limits<float>::quiet_NaN();
// In small pixels. Not a whole number, so that the errors of interpolation average out.
constexpr double sample_step = 1.19;
// Smoothing has nothing true to work with at the detector's sides.
constexpr float margin = 1.5F;

float interpolated(const Image& transposed, float column, float row) {
  const auto last_column = static_cast<float>(transposed.rows - 1);
  const auto last_row = static_cast<float>(transposed.columns - 1);
  if (!(column >= margin && column <= last_column - margin && row >= -0.5F &&
        row <= last_row + 0.5F)) {
    return missing;
  }
  row = std::clamp(row, 0.0F, last_row);
  const int left = static_cast<int>(column);
  const int top = static_cast<int>(row);
  const int bottom = std::min(top + 1, transposed.columns - 1);
  const auto down = [&](int at) {
    const float upper = transposed.at(top, at);
    return upper + (row - static_cast<float>(top)) * (transposed.at(bottom, at) - upper);
  };
  const float at_left = down(left);
  return at_left + (column - static_cast<float>(left)) * (down(left + 1) - at_left);
}

}  // namespace

OppositeRays::OppositeRays(const Job& job, const Orbit& orbit, const SmallViews& views)
    : job_(job), orbit_(orbit), views_(views), circle_(nearest_circular_scan(job.geometry)) {
  const Geometry& geometry = job.geometry;
  const View& first = geometry.views.front();
  first_view_ = {geometry.beam, geometry.columns, geometry.rows, {first}};
  for (const int view : orbit.views())
    matrices_.push_back(projection_matrix(geometry, geometry.views[view]));

  const bool cone = geometry.beam == Beam::cone;
  const double scale = cone ? circle_.source_to_axis_mm / circle_.source_to_detector_mm : 1;
  const double rightward = dot(first.column_step, Bearings(geometry.beam, first).across);
  source_height_mm_ = cone ? first.source.z : 0;
  lateral_mm_per_px_ = std::copysign(scale * circle_.pixel_mm[0], rightward);
  height_mm_per_px_ = scale * circle_.pixel_mm[1];
  turn_per_deg_ = std::copysign(radians(1), rightward * first.row_step.z);
}

double OppositeRays::overlap(const Pose& pose) const {
  return 1 - 2 * std::abs(circle_.axis_offset_px + pose.offset_px) / circle_.columns;
}

OppositeRays::PixelMap OppositeRays::pixel_map(const Pose& pose) const {
  CircularScan wanted = nearest_circular_scan(first_view_);
  wanted.axis_offset_px += pose.offset_px;
  wanted.tilt_deg += pose.tilt_deg;
  const Geometry moved = adjusted(first_view_, wanted);
  const ProjectionMatrix matrix = projection_matrix(moved, moved.views.front());
  const auto small = [&](double column, double row) {
    const DetectorPoint point =
        project(matrix, pixel_position(first_view_, first_view_.views.front(), column, row));
    return std::array{(point.column + 0.5) / views_.column_factor - 0.5,
                      (point.row + 0.5) / views_.row_factor - 0.5};
  };
  const auto origin = small(0, 0);
  const auto right = small(1, 0);
  const auto down = small(0, 1);
  return {{{right[0] - origin[0], down[0] - origin[0], origin[0]},
           {right[1] - origin[1], down[1] - origin[1], origin[1]}}};
}

void OppositeRays::sample(const PixelMap& map, bool reversed, double direction_rad,
                          double lateral_mm, const RayPairs& grid, std::span<float> levels) const {
  const double fan =
      circle_.beam == Beam::cone ? std::asin(lateral_mm / circle_.source_to_axis_mm) : 0;
  const auto between =
      std::isnan(fan) ? std::nullopt : orbit_.find(direction_rad + (reversed ? -fan : fan));
  std::ranges::fill(levels, between ? 0 : missing);
  if (!between) return;
  for (const auto& [place, share] : {std::pair{between->first, 1 - between->second_share},
                                     {between->second, between->second_share}}) {
    const auto homogeneous = [&](double height_mm) {
      const Vec3 point = lateral_mm * Bearings(orbit_.angle(place) - fan).across +
                         (source_height_mm_ + height_mm) * rotation_axis;
      const auto [column, row, depth] = project(matrices_[place], point);
      const auto mapped = [&](const auto& m) {
        return (m[0] * column + m[1] * row + m[2]) * depth;
      };
      return Vec3{mapped(map[0]), mapped(map[1]), depth};
    };
    Vec3 at = homogeneous(grid.first_height_mm);
    const Vec3 step = homogeneous(grid.first_height_mm + grid.height_step_mm) - at;
    const Image& image = views_.images[place];
    for (float& level : levels) {
      const double inverse = 1 / at.z;
      level += share * interpolated(image, static_cast<float>(at.x * inverse),
                                    static_cast<float>(at.y * inverse));
      at = at + step;
    }
  }
}

RayPairs OppositeRays::pairs(const Pose& pose, double direction_rad, int most_levels) const {
  const double span_mm = std::max(job_.coverage.field_top_mm - job_.coverage.field_bottom_mm, 0.0);
  const double level_mm = sample_step * views_.row_factor * height_mm_per_px_;
  const int levels = std::clamp(static_cast<int>(span_mm / level_mm), 1, most_levels);
  const int places = std::max(3, static_cast<int>(overlap(pose) * views_.columns / sample_step));
  const double jitter = std::fmod(std::abs(direction_rad) * 1e3, 1) - 0.5;

  RayPairs pairs{
      .lateral_step_mm = sample_step * views_.column_factor * std::abs(lateral_mm_per_px_),
      .height_step_mm = span_mm / levels};
  pairs.first_lateral_mm = (jitter - (places - 1) / 2.0) * pairs.lateral_step_mm;
  pairs.first_height_mm =
      job_.coverage.field_bottom_mm - source_height_mm_ + pairs.height_step_mm / 2;
  pairs.front =
      pairs.back = {levels, places, std::vector<float>(static_cast<std::size_t>(levels) * places)};
  const PixelMap map = pixel_map(pose);
  for (int place = 0; place < places; ++place) {
    const double lateral_mm = pairs.first_lateral_mm + place * pairs.lateral_step_mm;
    const auto levels_of = [&](Image& image) {
      return std::span(image.pixels).subspan(static_cast<std::size_t>(place) * levels, levels);
    };
    sample(map, pose.reversed, direction_rad, lateral_mm, pairs, levels_of(pairs.front));
    sample(map, pose.reversed, direction_rad + pi, -lateral_mm, pairs, levels_of(pairs.back));
  }
  return pairs;
}

}  // namespace feldspar
