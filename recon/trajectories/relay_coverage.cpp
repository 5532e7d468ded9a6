#include "recon/trajectories/relay_coverage.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "recon/base/statistics.h"
#include "recon/geometry/circular.h"
#include "recon/trajectories/circle_coverage.h"

namespace feldspar {
namespace {

/// A parallel beam is a cone from this far, in detector widths.
constexpr double far_away = 1e4;

/// A helix hands over within no less than this share of a turn, or seams would show.
constexpr double least_overlap = 0.03;

/// What every view sees about its own height. `level` is the views brought to a height of 0.
Relay relay_of(const Geometry& level, const Coverage& turn) {
  const View& view = level.views.front();
  const double orbit = level.beam == Beam::cone
                           ? std::hypot(view.source.x, view.source.y)
                           : far_away * level.columns * length(view.column_step);
  // A tilted detector's rows dip toward its sides.
  const double dip = turn.field_radius_mm * std::abs(normalised(view.column_step).z);
  // The outer half of the outer rows is not interpolated.
  const double margin = dip + (turn.field_top_mm - turn.field_bottom_mm) / level.rows / 2;
  return {.orbit_mm = orbit,
          .up = (turn.field_top_mm - margin) / orbit,
          .down = (-turn.field_bottom_mm - margin) / orbit};
}

Geometry levelled(const Geometry& geometry, int first, int end) {
  Geometry level{geometry.beam, geometry.columns, geometry.rows};
  level.views.assign(geometry.views.begin() + first, geometry.views.begin() + end);
  for (View& view : level.views) {
    view.detector_centre.z -= height_mm(geometry.beam, view);
    if (geometry.beam == Beam::cone) view.source.z = 0;
  }
  return level;
}

/// A whole turn of views like those of the helix.
Geometry whole_turn(const Geometry& helix) {
  Geometry turn = thinned(levelled(helix, 0, static_cast<int>(helix.views.size())), 180);
  const auto count = static_cast<int>(turn.views.size());
  for (int index = 0; index < count; ++index) {
    View& view = turn.views[index];
    const double angle = 2 * pi * index / count - source_angle_rad(turn.beam, view);
    for (Vec3* part : {&view.source, &view.detector_centre, &view.column_step, &view.row_step})
      *part = rotated(*part, rotation_axis, angle);
  }
  return turn;
}

/// The greatest radius up to `most` at which `holds`, which it does at all smaller ones.
double widest_radius(double most, const std::function<bool(double)>& holds) {
  if (holds(most)) return HUGE_VAL;
  double low = 0, high = most;
  for (int round = 0; round < 20; ++round)
    (holds((low + high) / 2) ? low : high) = (low + high) / 2;
  return low;
}

/// For the worst of the points at one radius, where opposite views take over from each other.
struct HalfTurns {
  double overlap_mm = HUGE_VAL;
  /// How far above the first source and below the last one the volume begins.
  double bottom_mm = -HUGE_VAL, top_mm = -HUGE_VAL;

  /// Follows RelayModel::by_opposites().
  HalfTurns(const Relay& relay, double radius) {
    const double rise = std::abs(relay.rise_mm_per_rad);
    for (int degree = 0; degree < 360; degree += 5) {
      const double depth = relay.orbit_mm - radius * std::cos(radians(degree));
      const double fan = std::atan(radius * std::sin(radians(degree)) / depth);
      const double opposite = 2 * relay.orbit_mm * std::pow(std::cos(fan), 2) - depth;
      const double gap = rise * (pi + 2 * fan);
      const double lead = 0.9 * rise * (pi - 2 * std::abs(fan)) / std::max(relay.up, relay.down);
      const double own = std::min(depth, opposite + lead), other = std::min(opposite, depth + lead);
      overlap_mm = std::min(overlap_mm, relay.up * own + relay.down * other - gap);
      bottom_mm = std::max(bottom_mm, gap - relay.down * other);
      top_mm = std::max(top_mm, gap - relay.up * own);
    }
  }
};

void fall_short(Coverage& coverage, double radius_mm, const std::string& cause, Notes& notes) {
  if (radius_mm >= coverage.complete_radius_mm) return;
  coverage.complete_radius_mm = radius_mm;
  coverage.shortfall = {
      Severity::warning, "limited-angle",
      radius_mm > 0
          ? fmt::format("{}. The object reaches past the {:.3g} mm from the axis that are "
                        "fully measured: expect bands and streaks.",
                        cause, radius_mm)
          : cause + ", so part of every voxel's rays is missing: expect bands and streaks."};
  if (radius_mm == 0) notes.push_back(coverage.shortfall);
}

void share_helix(Coverage& coverage, const Geometry& geometry, Notes& notes) {
  const std::vector<double> angles = unwrapped_angles_rad(geometry);
  const std::size_t last = angles.size() - 1;
  coverage.view_share_rad.clear();
  std::vector<double> steps;
  for (std::size_t view = 0; view <= last; ++view) {
    const std::size_t before = view > 0 ? view - 1 : 0, after = std::min(view + 1, last);
    coverage.view_share_rad.push_back(std::abs(angles[after] - angles[before]) /
                                      static_cast<double>(after - before));
    if (view > 0) steps.push_back(std::abs(angles[view] - angles[before]));
  }
  coverage.step_rad = quantile(steps, 0.5);
  if (const double widest = std::ranges::max(steps);
      widest > std::max(radians(10), 3.5 * coverage.step_rad)) {
    notes.push_back(
        {Severity::warning, "limited-angle",
         fmt::format("The helix has a gap of {:.0f}°, which the views at its ends stand "
                     "in for: expect streaks at that height.",
                     degrees(widest))});
  }

  Relay& relay = *coverage.relay;
  const double rise = helix_rise_mm(geometry), way = angles[last] > angles[0] ? 1 : -1;
  relay.rise_mm_per_rad = way * rise / (2 * pi);
  double start = 0;
  for (std::size_t view = 0; view <= last; ++view) {
    start += (height_mm(geometry.beam, geometry.views[view]) -
              relay.rise_mm_per_rad * (angles[view] - angles[0])) /
             static_cast<double>(angles.size());
  }
  const double slack = coverage.step_rad / 2;
  for (const double angle : angles) {
    const auto gap = [&](double to_end) {
      return to_end + slack >= 2 * pi ? std::abs(rise) : HUGE_VAL;
    };
    const double earlier = gap(std::abs(angle - angles[0])),
                 later = gap(std::abs(angles[last] - angle));
    relay.legs.push_back({start + relay.rise_mm_per_rad * (angle - angles[0]),
                          rise > 0 ? earlier : later, rise > 0 ? later : earlier});
  }
}

}  // namespace

Coverage helix_coverage(const Geometry& geometry, const Options& options, Notes& notes) {
  const Geometry turn = whole_turn(geometry);
  Options whole = options;
  whole.edit<CircleOptions>().short_scan_gap_deg.reset();
  Coverage coverage = circle_coverage(turn, whole, notes);
  coverage.path = Path::helix;
  coverage.passes.clear();
  coverage.relay = relay_of(turn, coverage);
  share_helix(coverage, geometry, notes);
  Relay& relay = *coverage.relay;
  const double rise = std::abs(2 * pi * relay.rise_mm_per_rad), field = coverage.field_radius_mm;
  const auto [low, high] = std::minmax(relay.legs.front().height_mm, relay.legs.back().height_mm);
  const auto seen_mm = [&](double radius) {
    return (relay.up + relay.down) * (relay.orbit_mm - radius);
  };
  const bool whole_turns = high - low > rise * (1 - 1.5 * coverage.step_rad / (2 * pi));
  relay.by_opposites = geometry.beam == Beam::cone && !coverage.offset_detector &&
                       (rise > 0.75 * seen_mm(field) || !whole_turns);

  double complete = 0;
  if (relay.by_opposites) {
    complete = widest_radius(
        field, [&](double radius) { return HalfTurns(relay, radius).overlap_mm > 0; });
    const HalfTurns axis(relay, 0), rim(relay, field);
    coverage.field_bottom_mm = low + axis.bottom_mm + least_overlap * rise;
    coverage.field_top_mm = high - axis.top_mm - least_overlap * rise;
    coverage.bottom_slope = (rim.bottom_mm - axis.bottom_mm) / field;
    coverage.top_slope = (rim.top_mm - axis.top_mm) / field;
  } else {
    if (whole_turns)
      complete = widest_radius(field, [&](double radius) { return seen_mm(radius) > rise; });
    coverage.field_bottom_mm = low + rise - relay.down * relay.orbit_mm;
    coverage.field_top_mm = high - rise + relay.up * relay.orbit_mm;
    coverage.bottom_slope = relay.down;
    coverage.top_slope = relay.up;
  }
  const double pitch = rise / seen_mm(0) * (geometry.rows - 1) / geometry.rows;
  notes.push_back(
      {Severity::info, "helix",
       fmt::format("A helix of {:.3g} turns that rises {:.4g} mm in each, a pitch of {:.2f}.",
                   (high - low) / rise + coverage.step_rad / (2 * pi), helix_rise_mm(geometry),
                   pitch)});
  fall_short(coverage, complete,
             whole_turns || relay.by_opposites
                 ? fmt::format("A pitch of {:.2f} is too steep for this detector", pitch)
                 : "The helix makes less than the whole turn that it needs",
             notes);
  return coverage;
}

Coverage stack_coverage(const Geometry& geometry, const Options& options, Notes& notes) {
  const std::vector<int> bounds = circle_bounds(geometry);
  Coverage coverage{.beam = geometry.beam, .path = Path::circles, .field_radius_mm = HUGE_VAL};
  Relay relay{.up = HUGE_VAL, .down = HUGE_VAL};
  std::vector<double> heights;
  for (std::size_t circle = 0; circle + 1 < bounds.size(); ++circle) {
    const Geometry level = levelled(geometry, bounds[circle], bounds[circle + 1]);
    Notes own;
    const Coverage& part = coverage.circles.emplace_back(circle_coverage(level, options, own));
    std::ranges::copy_if(own, std::back_inserter(notes), [&](const Note& note) {
      return std::ranges::count(notes, note.id, &Note::id) == 0;
    });
    const Relay seen = relay_of(level, part);
    relay = {.orbit_mm = seen.orbit_mm,
             .up = std::min(relay.up, seen.up),
             .down = std::min(relay.down, seen.down)};
    coverage.view_share_rad.insert(coverage.view_share_rad.end(), part.view_share_rad.begin(),
                                   part.view_share_rad.end());
    coverage.step_rad = std::max(coverage.step_rad, part.step_rad);
    coverage.fan_low = std::min(coverage.fan_low, part.fan_low);
    coverage.fan_high = std::max(coverage.fan_high, part.fan_high);
    coverage.offset_detector |= part.offset_detector;
    coverage.moving_detector |= part.moving_detector;
    coverage.field_radius_mm = std::min(coverage.field_radius_mm, part.field_radius_mm);
    if (part.complete_radius_mm < coverage.complete_radius_mm) {
      coverage.complete_radius_mm = part.complete_radius_mm;
      coverage.shortfall = part.shortfall;
    }
    double sum = 0;
    for (int view = bounds[circle]; view < bounds[circle + 1]; ++view)
      sum += height_mm(geometry.beam, geometry.views[view]);
    // Circles that come back to one height are told apart all the same.
    heights.push_back(sum / (bounds[circle + 1] - bounds[circle]) +
                      1e-9 * static_cast<double>(circle));
  }

  double widest_gap = 0;
  for (std::size_t circle = 0; circle < heights.size(); ++circle) {
    Relay::Leg leg{heights[circle]};
    for (const double other : heights) {
      if (other < leg.height_mm) leg.below_mm = std::min(leg.below_mm, leg.height_mm - other);
      if (other > leg.height_mm) leg.above_mm = std::min(leg.above_mm, other - leg.height_mm);
    }
    if (std::isfinite(leg.above_mm)) widest_gap = std::max(widest_gap, leg.above_mm);
    relay.legs.resize(bounds[circle + 1], leg);
  }
  coverage.field_bottom_mm = std::ranges::min(heights) - relay.down * relay.orbit_mm;
  coverage.field_top_mm = std::ranges::max(heights) + relay.up * relay.orbit_mm;
  coverage.bottom_slope = relay.down;
  coverage.top_slope = relay.up;
  const double overlap = (relay.up + relay.down) * relay.orbit_mm - widest_gap;
  notes.push_back({Severity::info, "circles",
                   fmt::format("{} circles make one volume. On the axis they overlap by {:.3g} mm.",
                               heights.size(), std::max(overlap, 0.0))});
  if (const double complete = std::max(0.0, overlap / (relay.up + relay.down));
      complete < coverage.field_radius_mm)
    fall_short(coverage, complete, "The circles lie too far apart", notes);
  coverage.relay = std::move(relay);
  return coverage;
}

}  // namespace feldspar
