#include "recon/preprocess/job.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "recon/base/error.h"
#include "recon/geometry/circular.h"
#include "recon/preprocess/job_checks.h"
#include "recon/preprocess/steps/reduction.h"
#include "recon/scan/turned.h"

namespace feldspar {
namespace {

CircularScan circular_scan(const ScanFacts& facts, bool turn) {
  const auto or_zero = [](const Fact<double>& fact) { return fact ? fact->value : 0; };
  CircularScan scan{.beam = facts.beam->value,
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
    std::swap(scan.columns, scan.rows);
    std::swap(scan.pixel_mm[0], scan.pixel_mm[1]);
  }
  return scan;
}

/// The size of a pixel at the axis.
double native_spacing_mm(const CircularScan& scan) {
  if (scan.beam == Beam::parallel) return scan.pixel_mm[0];
  return scan.pixel_mm[0] * scan.source_to_axis_mm / scan.source_to_detector_mm;
}

Vec3 to_vector(const std::array<double, 3>& a) { return {a[0], a[1], a[2]}; }

Grid output_grid(const Job& job, double native_mm) {
  const Options& options = job.options;
  Grid grid{.spacing = to_vector(
                options.spacing_mm.value_or(std::array{native_mm, native_mm, native_mm}))};
  if (const auto& a = options.axes) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      grid.axes[axis] = normalised({(*a)[3 * axis], (*a)[3 * axis + 1], (*a)[3 * axis + 2]});
    }
  }
  Vec3 centre;
  if (options.size) {
    grid.size = *options.size;
  } else {
    const Coverage& field = job.coverage;
    const double width = 2 * field.field_radius_mm;
    const Vec3 extent =
        from_scanner_frame(job.frame, {width, width, field.field_top_mm - field.field_bottom_mm});
    for (int axis = 0; axis < 3; ++axis) {
      const double voxels = std::ceil(std::abs(extent[axis]) / grid.spacing[axis] - 1e-3);
      grid.size[axis] = static_cast<std::int64_t>(std::clamp(voxels, 1.0, 1e9));
    }
    centre =
        from_scanner_frame(job.frame, {0, 0, (field.field_top_mm + field.field_bottom_mm) / 2});
  }
  const Vec3 diagonal = grid.position(grid.size[0] - 1.0, grid.size[1] - 1.0, grid.size[2] - 1.0);
  grid.origin = options.origin_mm ? to_vector(*options.origin_mm) : centre - 0.5 * diagonal;
  return grid;
}

void note_assumptions(const Scan& scan, const ScanFacts& facts, Notes& notes) {
  constexpr std::array kinds{"counts", "transmission", "line integrals"};
  notes.push_back({Severity::info, "input-kind",
                   fmt::format("Pixel values are taken as {} ({}).",
                               kinds.at(static_cast<std::size_t>(facts.input_kind->value)),
                               provenance_name(facts.input_kind->from))});
  if (assumes_full_turn(scan, facts)) {
    notes.push_back({Severity::warning, "assumed-arc",
                     "No angles were given: a full turn is assumed. Set the arc if the scan is "
                     "shorter or turns the other way."});
  }
}

}  // namespace

Job make_job(const Scan& scan, const Options& options) {
  Job job{.options = options,
          .facts = describe(scan, options),
          .projections = scan.projections,
          .flats = scan.flats,
          .darks = scan.darks,
          .late_flats = scan.late_flats,
          .frame = scan.frame,
          .notes = scan.notes};
  if (!job.flats) std::swap(job.flats, job.late_flats);
  check_images(scan, job.facts);
  check_facts(scan, job.facts);

  const bool turn = needs_turning(scan, options);
  const CircularScan circular = circular_scan(job.facts, turn);
  job.geometry = scan.geometry ? adjusted(turn ? turned(*scan.geometry) : *scan.geometry, circular)
                               : circular_geometry(circular);
  check_geometry(scan, job.geometry);
  reduce(job, scan, turn);

  note_assumptions(scan, job.facts, job.notes);
  job.coverage = analyse_coverage(job.geometry, options, job.notes);
  check_coverage(scan, job);
  job.grid = output_grid(job, native_spacing_mm(circular) * options.binning[turn ? 1 : 0]);
  check_grid(scan, job);
  return job;
}

Grid kernel_grid(const Job& job) {
  Grid grid = job.grid;
  grid.origin = to_scanner_frame(job.frame, grid.origin);
  for (Vec3& axis : grid.axes) axis = to_scanner_frame(job.frame, axis);
  if (job.frame == Frame::axis_y) {
    std::swap(grid.size[1], grid.size[2]);
    std::swap(grid.spacing.y, grid.spacing.z);
    std::swap(grid.axes[1], grid.axes[2]);
  }
  return grid;
}

Box output_box(const Job& job, Box box) {
  if (job.frame == Frame::axis_y) {
    std::swap(box.first[1], box.first[2]);
    std::swap(box.size[1], box.size[2]);
  }
  return box;
}

}  // namespace feldspar
