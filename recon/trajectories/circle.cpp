#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <numeric>

#include "recon/geometry/axis.h"
#include "recon/geometry/circular.h"
#include "recon/options/option_binding.h"
#include "recon/scan/turned.h"
#include "recon/trajectories/circle_coverage.h"
#include "recon/trajectories/trajectory.h"

namespace feldspar {
namespace {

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
  if (find_axis(geometry).lean_rad != 0) return std::nullopt;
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
  return {circle_misfit, place_on_circle, circle_coverage,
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
