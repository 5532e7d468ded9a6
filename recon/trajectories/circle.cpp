#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <numeric>

#include "recon/geometry/circular.h"
#include "recon/options/option_binding.h"
#include "recon/scan/turned.h"
#include "recon/trajectories/trajectory.h"

namespace feldspar {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double least_offset_share = 0.025;

enum class Detection { automatic, off };

struct CircleOptions {
  std::optional<double> short_scan_gap_deg;
  Detection offset_detector = Detection::automatic;

  bool operator==(const CircleOptions&) const = default;
};

double wrapped(double angle, double period) { return angle - period * std::floor(angle / period); }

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
bool is_open(const Circuit& circuit, const CircleOptions& options) {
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
void share_half_turn(Coverage& coverage, const std::vector<double>& angles,
                     const CircleOptions& options, Notes& notes) {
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
bool share_angles(Coverage& coverage, const Geometry& geometry, const CircleOptions& options,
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

Coverage analyse_coverage(const Geometry& geometry, const Options& all, Notes& notes) {
  const auto& options = all.of<CircleOptions>();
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

Geometry place_on_circle(const Scan& scan, const ScanFacts& facts, bool turn) {
  const auto or_zero = [](const Fact<double>& fact) { return fact ? fact->value : 0; };
  CircularScan circle{.beam = facts.beam->value,
                      .source_to_axis_mm = or_zero(facts.source_to_axis_mm),
                      .source_to_detector_mm = or_zero(facts.source_to_detector_mm),
                      .pixel_mm = facts.pixel_mm->value,
                      .columns = facts.detector_pixels->value[0],
                      .rows = facts.detector_pixels->value[1],
                      .angles_deg = facts.angles_deg->value,
                      .axis_offset_px = facts.axis_offset_px->value,
                      .central_row_px = facts.central_row_px->value,
                      .tilt_deg = facts.tilt_deg->value,
                      .slant_deg = facts.slant_deg->value};
  if (turn) {
    std::swap(circle.columns, circle.rows);
    std::swap(circle.pixel_mm[0], circle.pixel_mm[1]);
  }
  if (!scan.geometry) return circular_geometry(circle);
  return adjusted(turn ? turned(*scan.geometry) : *scan.geometry, circle);
}

std::optional<Trajectory::Misfit> circle_misfit(const Geometry& geometry) {
  if (geometry.beam == Beam::parallel) return std::nullopt;
  const auto [low, high] =
      std::ranges::minmax(geometry.views, {}, [](const View& view) { return view.source.z; });
  const double travel_mm = high.source.z - low.source.z;
  if (travel_mm > length(geometry.views.front().source)) {
    return Trajectory::Misfit{"describes a source that does not circle the rotation axis",
                              "State the geometry with z as that axis, or with y in RTK's XML."};
  }
  // A tilted orbit comes back toward its first height; a helix ends farthest from it.
  const Vec3 first = geometry.views.front().source;
  const bool ends_farthest = std::abs(geometry.views.back().source.z - first.z) > 0.8 * travel_mm;
  if (travel_mm < 0.01 * length(first) || !ends_farthest) return std::nullopt;
  const std::vector<double> angles = nearest_circular_scan(geometry).angles_deg;
  if (std::abs(angles.back() - angles.front()) < 270) return std::nullopt;
  return Trajectory::Misfit{
      fmt::format("describes a helical path, which is not supported: the source travels "
                  "{:.3g} mm along the rotation axis",
                  travel_mm),
      "FDK needs a circular scan about z (about y in RTK's frame)."};
}

}  // namespace

Trajectory circle_trajectory() {
  return {circle_misfit, place_on_circle, analyse_coverage,
          in_group(
              "filter",
              {option(&CircleOptions::short_scan_gap_deg, "short-scan-gap", "Short-scan gap",
                      "A gap in the angles this wide makes a short scan; 360 turns Parker weights "
                      "off. Default: a gap over 5° that stands out from the other steps.",
                      {.unit = "°", .minimum = 0, .maximum = 360}),
               option(&CircleOptions::offset_detector, "offset-detector", "Offset-detector weights",
                      "Used when the axis lies over 2.5% of the width from the detector's middle.",
                      {.choices = {"auto", "off"}})})};
}

}  // namespace feldspar
