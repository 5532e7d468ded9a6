#include "recon/trajectories/trajectory.h"

#include <fmt/format.h>

#include "recon/base/error.h"
#include "recon/options/option_binding.h"
#include "recon/scan/turned.h"
#include "recon/trajectories/circle_coverage.h"
#include "recon/trajectories/detector_rows.h"
#include "recon/trajectories/plate_coverage.h"
#include "recon/trajectories/relay_coverage.h"

namespace feldspar {
namespace {

/// `numbers` has `each` for every circle after the first, or is a single 0.
bool lists_circles(const std::vector<double>& numbers, int each, int circles,
                   std::string_view name) {
  if (numbers.empty() || numbers == std::vector{0.0}) return false;
  if (std::ssize(numbers) == std::int64_t{each} * (circles - 1)) return true;
  throw input_error(fmt::format("--{} has {} numbers, and the scan has {} circles.", name,
                                numbers.size(), circles),
                    fmt::format("Give {} for each circle after the first, or a single 0.", each));
}

void move_circles(Geometry& geometry, const Options& options) {
  if (path_of(geometry) != Path::circles) return;
  const std::vector<int> bounds = circle_bounds(geometry);
  const int circles = static_cast<int>(bounds.size()) - 1;
  const bool offsets = lists_circles(options.circle_offsets_px, 1, circles, "circle-offsets");
  const bool errors = lists_circles(options.stage_errors_mm, 3, circles, "stage-errors");
  for (int circle = 1; circle < circles; ++circle) {
    const double offset = offsets ? options.circle_offsets_px[circle - 1] : 0;
    Vec3 error;
    for (int axis = 0; axis < 3 && errors; ++axis)
      error[axis] = options.stage_errors_mm[3 * (circle - 1) + axis];
    for (int index = bounds[circle]; index < bounds[circle + 1]; ++index) {
      View& view = geometry.views[index];
      view = recentred(geometry, view, (geometry.columns - 1) / 2.0 - offset,
                       (geometry.rows - 1) / 2.0);
      view.detector_centre = view.detector_centre + error;
      if (geometry.beam == Beam::cone) view.source = view.source + error;
    }
  }
}

Coverage path_coverage(const Geometry& geometry, Path path, const Options& options, Notes& notes) {
  if (path == Path::circle) return circle_coverage(geometry, options, notes);
  if (path == Path::helix) return helix_coverage(geometry, options, notes);
  return stack_coverage(geometry, options, notes);
}

}  // namespace

Geometry placed_views(const Scan& scan, const ScanFacts& facts, const Options& options, bool turn) {
  const CircularScan circle = circular_scan(facts, turn);
  Geometry geometry = scan.geometry
                          ? adjusted(turn ? turned(*scan.geometry) : *scan.geometry, circle)
                          : circular_geometry(circle);
  move_circles(geometry, options);
  return geometry;
}

Coverage coverage_of(const Geometry& geometry, const Options& options, Notes& notes) {
  const Path path = path_of(geometry);
  if (path == Path::laminography) return laminography_coverage(geometry, notes);
  if (path == Path::tomosynthesis) return tomosynthesis_coverage(geometry, notes);
  if (path == Path::free) return free_coverage(geometry);
  if (rows_follow_path(geometry, path)) return path_coverage(geometry, path, options, notes);

  Coverage coverage =
      path_coverage(along_path(geometry, path, AlignedPart::middle), path, options, notes);
  if (coverage.offset_detector) {
    notes.push_back({Severity::warning, "turned-offset-detector",
                     "The detector is both offset and turned far, so FDK's weights fit only near "
                     "its middle row. Iterative methods do not depend on them."});
  } else if (path == Path::circle) {
    coverage.walls = walls_of(geometry);
  }
  return coverage;
}

OptionSpecs trajectory_options() {
  return in_group(
      "filter",
      {option(&CircleOptions::short_scan_gap_deg, "short-scan-gap", "Short-scan gap",
              "A scan with a gap this wide in its angles is treated as a short scan; 360 turns "
              "Parker weights off. Default: a gap over 5° that stands out from the other steps.",
              {.unit = "°", .minimum = 0, .maximum = 360}),
       option(&CircleOptions::offset_detector, "offset-detector", "Offset-detector weights",
              "auto applies offset-detector (half-fan) weights when the axis is more than 2.5% of "
              "the detector's width from its middle.",
              {.choices = {"auto", "off"}})});
}

}  // namespace feldspar
