#include "recon/trajectories/coverage.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <numeric>

#include "recon/geometry/bearings.h"

namespace feldspar {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double least_offset_share = 0.025;

double wrapped(double angle, double period) { return angle - period * std::floor(angle / period); }
double squared(double x) { return x * x; }
double fan_angle(Beam beam, double fan) { return beam == Beam::cone ? std::atan(fan) : fan; }

/// The views in order round a circle, starting after the widest gap.
struct Circuit {
  std::vector<std::size_t> order;
  std::vector<double> gap_after;  ///< By place in `order`; the last is the widest.
};

Circuit circuit_of(const std::vector<double>& angles, double period) {
  const std::size_t count = angles.size();
  Circuit circuit{std::vector<std::size_t>(count), std::vector<double>(count)};
  const auto angle = [&](std::size_t view) { return wrapped(angles[view], period); };
  std::iota(circuit.order.begin(), circuit.order.end(), 0);
  std::ranges::stable_sort(circuit.order, {}, angle);
  for (std::size_t i = 0; i < count; ++i) {
    circuit.gap_after[i] = angle(circuit.order[(i + 1) % count]) - angle(circuit.order[i]);
  }
  circuit.gap_after.back() += period;
  const auto start = std::ranges::max_element(circuit.gap_after) - circuit.gap_after.begin() + 1;
  std::ranges::rotate(circuit.order, circuit.order.begin() + start);
  std::ranges::rotate(circuit.gap_after, circuit.gap_after.begin() + start);
  return circuit;
}

/// A sparse or uneven full turn has wide gaps too, but none that stands out.
bool is_open(const Circuit& circuit, const Options& options) {
  if (circuit.order.size() < 2) return false;
  const double widest = circuit.gap_after.back();
  if (options.short_scan_gap_deg) return widest >= radians(*options.short_scan_gap_deg);
  const double next = *std::max_element(circuit.gap_after.begin(), circuit.gap_after.end() - 1);
  return widest > radians(5) && widest > 3.5 * next;
}

std::vector<double> view_shares(Circuit circuit, bool open) {
  const std::size_t count = circuit.order.size();
  if (open) {
    circuit.gap_after.back() =
        std::accumulate(circuit.gap_after.begin(), circuit.gap_after.end() - 1, 0.0) / (count - 1);
  }
  std::vector<double> shares(count);
  for (std::size_t i = 0; i < count; ++i) {
    shares[circuit.order[i]] =
        (circuit.gap_after[i] + circuit.gap_after[(i + count - 1) % count]) / 2;
  }
  return shares;
}

/// A parallel ray and its opposite differ by half a turn, whatever their column.
void share_half_turn(Coverage& coverage, const std::vector<double>& angles, const Options& options,
                     Notes& notes) {
  const Circuit circuit = circuit_of(angles, pi);
  const bool open = is_open(circuit, options);
  coverage.view_share_rad = view_shares(circuit, open);
  for (double& share : coverage.view_share_rad) share *= 2;
  if (!open) return;
  notes.push_back({Severity::warning, "limited-angle",
                   fmt::format("The views span {:.1f}° of the 180° that a parallel beam needs: "
                               "expect streaks and missing edges.",
                               degrees(pi - circuit.gap_after.back()))});
}

void share_short_scan(Coverage& coverage, const Circuit& circuit, Notes& notes) {
  coverage.short_scan = true;
  coverage.angle_in_arc_rad.resize(circuit.order.size());
  double angle = 0;
  for (std::size_t i = 0; i < circuit.order.size(); ++i) {
    coverage.angle_in_arc_rad[circuit.order[i]] = coverage.arc_rad = angle;
    angle += circuit.gap_after[i];
  }
  notes.push_back(
      {Severity::info, "short-scan",
       fmt::format("Short scan of {:.1f}°: Parker weights applied.", degrees(coverage.arc_rad))});
  const double needed = pi + 2 * std::atan(std::min(-coverage.fan_low, coverage.fan_high));
  if (coverage.arc_rad + coverage.view_share_rad.front() < needed) {
    notes.push_back({Severity::warning, "limited-angle",
                     fmt::format("The views span {:.1f}° of the {:.1f}° that this fan needs: "
                                 "expect shading and streaks, most of all far from the axis.",
                                 degrees(coverage.arc_rad), degrees(needed))});
  }
}

/// Returns whether the views go all the way round.
bool share_angles(Coverage& coverage, const Geometry& geometry, const Options& options,
                  Notes& notes) {
  std::vector<double> angles;
  angles.reserve(geometry.views.size());
  for (const View& view : geometry.views) angles.push_back(source_angle_rad(geometry.beam, view));
  const Circuit circuit = circuit_of(angles, 2 * pi);
  const bool open = is_open(circuit, options);
  coverage.view_share_rad = view_shares(circuit, open);
  if (open && geometry.beam == Beam::cone) share_short_scan(coverage, circuit, notes);
  if (open && geometry.beam == Beam::parallel) share_half_turn(coverage, angles, options, notes);

  const double last_to_first = std::abs(std::remainder(angles.back() - angles.front(), 2 * pi));
  if (!open && angles.size() > 2 && last_to_first < 0.1 * 2 * pi / angles.size()) {
    notes.push_back(
        {Severity::info, "repeated-view", "The last view repeats the first: each counts half."});
  }
  return !open;
}

/// The fan coordinates that these rows reach in every view, `margin` past the outer pixel centres.
std::array<double, 2> common_fan(const Geometry& geometry, std::initializer_list<double> rows,
                                 double margin) {
  std::array fan{-infinity, infinity};
  for (const View& view : geometry.views) {
    for (const double row : rows) {
      const auto fan_at = [&](double column) {
        const auto parts =
            fan_parts(geometry.beam, view, pixel_position(geometry, view, column, row));
        return parts.lateral / parts.depth;
      };
      const auto [low, high] =
          std::minmax({fan_at(-margin), fan_at(geometry.columns - 1 + margin)});
      fan = {std::max(fan[0], low), std::min(fan[1], high)};
    }
  }
  return fan;
}

void measure_field(Coverage& coverage, const Geometry& geometry) {
  const auto [low, high] = common_fan(geometry, {(geometry.rows - 1) / 2.0}, 0.5);
  const double fan = coverage.offset_detector ? std::max(-low, high) : std::min(-low, high);
  coverage.field_radius_mm = infinity;
  coverage.field_bottom_mm = -infinity;
  coverage.field_top_mm = infinity;
  for (const View& view : geometry.views) {
    const double radius = geometry.beam == Beam::cone
                              ? std::hypot(view.source.x, view.source.y) * std::sin(std::atan(fan))
                              : fan;
    coverage.field_radius_mm = std::min(coverage.field_radius_mm, radius);
    const ProjectionMatrix m = projection_matrix(geometry, view);
    const auto height_at = [&](double row) {
      return (row * m[2][3] - m[1][3]) / (m[1][2] - row * m[2][2]);
    };
    const auto [bottom, top] = std::minmax({height_at(-0.5), height_at(geometry.rows - 0.5)});
    coverage.field_bottom_mm = std::max(coverage.field_bottom_mm, bottom);
    coverage.field_top_mm = std::min(coverage.field_top_mm, top);
  }
}

/// Parker, Med. Phys. 9 (1982), stretched over the whole arc.
double parker_weight(double arc, double beta, double fan_angle_rad) {
  const double delta = (arc - pi) / 2;
  const double alpha = -fan_angle_rad;
  if (beta < 2 * (delta - alpha)) return 2 * squared(std::sin(pi / 4 * beta / (delta - alpha)));
  if (beta <= pi - 2 * alpha) return 2;
  return 2 * squared(std::sin(pi / 4 * (arc - beta) / (delta + alpha)));
}

/// With a narrow overlap this is Wang's sine, Med. Phys. 29 (2002). With a wide one only the ends
/// are feathered, since weighting all of it would throw away dose.
double offset_weight(const Coverage& coverage, double fan) {
  const double low = -fan_angle(coverage.beam, coverage.fan_low);
  const double high = fan_angle(coverage.beam, coverage.fan_high);
  const double overlap = std::min(low, high);
  const double feather = 2 * std::min(overlap, std::abs(high - low));
  const double toward_long_side = (high > low ? 1 : -1) * fan_angle(coverage.beam, fan);
  const auto presence = [&](double angle) {
    return squared(std::sin(pi / 2 * std::clamp((angle + overlap) / feather, 0.0, 1.0)));
  };
  const double own = presence(toward_long_side);
  return 2 * own / (own + presence(-toward_long_side));
}

}  // namespace

FanParts fan_parts(Beam beam, const View& view, Vec3 point) {
  const Bearings bearings(beam, view);
  if (beam == Beam::parallel) return {.lateral = dot(point, bearings.across)};
  const Vec3 ray = point - view.source;
  return {.lateral = dot(ray, bearings.across), .depth = -dot(ray, bearings.toward_source)};
}

Coverage analyse_coverage(const Geometry& geometry, const Options& options, Notes& notes) {
  const auto [low, high] = common_fan(geometry, {0, geometry.rows - 1.0}, 0);
  Coverage coverage{.beam = geometry.beam, .fan_low = low, .fan_high = high};
  const bool full_turn = share_angles(coverage, geometry, options, notes);

  const double offset_share = std::abs(high + low) / 2 / (high - low);
  if (offset_share > least_offset_share && options.offset_detector == Detection::automatic) {
    coverage.offset_detector = full_turn;
    notes.push_back(
        {Severity::info, "offset-detector",
         fmt::format("The axis is {:.1f}% of the detector's width off centre: {}.",
                     100 * offset_share,
                     full_turn ? "offset-detector weights applied"
                               : "without a full turn, the nearer edge limits the field of view")});
  }
  measure_field(coverage, geometry);
  return coverage;
}

double redundancy_weight(const Coverage& coverage, int view, double fan) {
  if (coverage.short_scan) {
    return parker_weight(coverage.arc_rad, coverage.angle_in_arc_rad[view], std::atan(fan));
  }
  return coverage.offset_detector ? offset_weight(coverage, fan) : 1;
}

}  // namespace feldspar
