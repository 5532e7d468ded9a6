#include "recon/preprocess/job.h"

#include <algorithm>

#include "recon/base/error.h"
#include "recon/geometry/bearings.h"
#include "recon/preprocess/job_checks.h"
#include "recon/preprocess/projection_step.h"
#include "recon/preprocess/steps/linearisation.h"
#include "recon/preprocess/steps/reduction.h"
#include "recon/trajectories/trajectory.h"

namespace feldspar {
namespace {

/// The size of a pixel at the axis.
double native_spacing_mm(const Job& job, int axis) {
  const ScanFacts& facts = job.facts;
  double pitch = facts.pixel_mm->value[axis];
  if (facts.beam->value == Beam::cone)
    pitch = pitch * facts.source_to_axis_mm->value / facts.source_to_detector_mm->value;
  return pitch * job.options.of<Reduction>().binning[axis];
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
  const auto [bottom, top] = job.coverage.grid_heights_mm();
  const bool on_source_plane = options.size && job.coverage.path == Path::circle;
  const Vec3 centre = in_grid_frame(job, {0, 0, on_source_plane ? 0 : (top + bottom) / 2});
  if (options.size) {
    grid.size = *options.size;
  } else {
    const Coverage& field = job.coverage;
    const Vec3 along = from_scanner_frame(job.frame, job.axis.inverse().upright(rotation_axis));
    for (int axis = 0; axis < 3; ++axis) {
      const double extent = std::abs(along[axis] * (top - bottom)) +
                            2 * field.field_radius_mm * std::sqrt(1 - along[axis] * along[axis]);
      const double spanned = extent / grid.spacing[axis];
      // Two slices would lie at the field's very ends, where the cone leaves nothing.
      const double voxels = spanned < 1.5 ? 1 : std::ceil(spanned - 1e-3);
      grid.size[axis] = static_cast<std::int64_t>(std::clamp(voxels, 1.0, 1e9));
    }
  }
  const Vec3 diagonal = grid.position(grid.size[0] - 1.0, grid.size[1] - 1.0, grid.size[2] - 1.0);
  grid.origin = options.origin_mm ? to_vector(*options.origin_mm) : centre - 0.5 * diagonal;
  return grid;
}

void follow_vendor(Job& job, const Scan& scan) {
  const VendorSettings& vendor = scan.vendor;
  Options& options = job.options;
  if (options.vendor_grid && !options.size) {
    if (vendor.size[0] == 0) {
      throw input_error(scan.path + " states no grid of the scanner's own program.",
                        "Leave --vendor-grid out, or give --size and --spacing.");
    }
    options.size = vendor.size;
    if (!options.spacing_mm) options.spacing_mm = vendor.spacing_mm;
    if (vendor.displaced && !options.origin_mm) {
      job.notes.push_back({Severity::warning, "vendor-grid",
                           "The scanner's own grid is also moved or turned, which is not followed: "
                           "this one is centred. Set --origin if it cuts the object."});
    }
  }
  const Linearisation& given = options.of<Linearisation>();
  if (!given.polynomial.empty() || given.beam_hardening != Estimable{}) return;
  if (given.vendor_polynomial && !vendor.polynomial.empty()) {
    options.edit<Linearisation>().polynomial = vendor.polynomial;
  } else if (given.vendor_polynomial) {
    job.notes.push_back(
        {Severity::warning, "vendor-correction",
         "The scan's files state no beam-hardening polynomial, so none is applied."});
  } else if (!vendor.polynomial.empty()) {
    job.notes.push_back({Severity::warning, "vendor-correction",
                         "The file's beam-hardening polynomial is not applied. To apply it, set "
                         "--vendor-polynomial."});
  }
}

void note_axis(Job& job) {
  if (job.axis == AxisPlace{} || !turns_about_axis(job.coverage.path)) return;
  const Vec3 at = in_grid_frame(job, {});
  job.notes.push_back(
      {Severity::info, "axis-elsewhere",
       fmt::format("The views circle an axis through ({:.4g}, {:.4g}, {:.4g}) mm that leans by "
                   "{:.1f}°. The mask and the default grid follow it.",
                   at.x, at.y, at.z, degrees(job.axis.lean_rad))});
}

void choose_method(Job& job) {
  std::string& method = job.options.method;
  const bool free = job.coverage.path == Path::free;
  if (free && method == "auto") {
    job.notes.push_back({Severity::info, "free-path",
                         "The source follows no circle, helix or line, so filtered backprojection "
                         "does not apply, and the method is sart."});
  } else if (free && method == "fdk") {
    job.notes.push_back({Severity::warning, "free-path",
                         "The source follows no circle, helix or line, so fdk shows only shapes, "
                         "and not values. Leave --method out, or set it to sart or pwls."});
  }
  if (method == "auto") method = free ? "sart" : "fdk";
}

void note_assumptions(const Scan& scan, const Options& options, const ScanFacts& facts,
                      Notes& notes) {
  constexpr std::array kinds{"counts", "transmission", "line integrals"};
  notes.push_back({Severity::info, "input-kind",
                   fmt::format("Pixel values are taken as {} ({}).",
                               kinds.at(static_cast<std::size_t>(facts.input_kind->value)),
                               provenance_name(facts.input_kind->from))});
  if (scan.flats && options.i0.value) {
    notes.push_back({Severity::info, "i0-unused",
                     "The open-beam level has no effect, since the scan has flat fields."});
  }
  // A folder's own recipe counts as typed, and would otherwise undo a chosen file unseen.
  if (!options.geometry_file.empty()) {
    const ScanFacts stated = describe(scan, {});
    for (const auto member : {&ScanFacts::source_to_axis_mm, &ScanFacts::source_to_detector_mm}) {
      if (!(stated.*member) || std::abs((facts.*member)->value / (stated.*member)->value - 1) < 0.1)
        continue;
      notes.push_back({Severity::warning, "geometry-overridden",
                       fmt::format("The geometry file's distance of {:g} mm is overridden by {:g} "
                                   "mm, which was typed or is in the scan's recipe.",
                                   (stated.*member)->value, (facts.*member)->value)});
    }
  }
  if (assumes_full_turn(scan, facts)) {
    notes.push_back(
        {Severity::warning, "assumed-arc",
         facts.helix_rise_mm
             ? "No angles were given: one turn is assumed. Set the arc to all that the helix turns "
               "through, such as 720 for two turns."
             : "No angles were given: a full turn is assumed. Set the arc if the scan is "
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
  check_path(scan, job.facts, options);
  follow_vendor(job, scan);

  const bool turn = needs_turning(scan, options);
  Scan centred = scan;
  if (scan.geometry) centred.geometry = moved(*scan.geometry, job.axis = find_axis(*scan.geometry));
  job.geometry = placed_views(centred, job.facts, options, turn);
  check_geometry(scan, job.geometry);
  for (const ProjectionStep& step : projection_steps()) {
    if (step.wrap != nullptr) step.wrap(job, scan);
  }

  note_assumptions(scan, options, job.facts, job.notes);
  job.coverage = coverage_of(job.geometry, options, job.notes);
  choose_method(job);
  check_coverage(scan, job);
  job.grid = output_grid(job, native_spacing_mm(job, turn ? 1 : 0));
  check_grid(scan, job);
  note_axis(job);
  warn_of_grid(job, native_spacing_mm(job, turn ? 1 : 0));
  return job;
}

Vec3 in_grid_frame(const Job& job, Vec3 point) {
  return from_scanner_frame(job.frame, job.axis.inverse().centred(point));
}

Grid kernel_grid(const Job& job) {
  Grid grid = job.grid;
  grid.origin = job.axis.centred(to_scanner_frame(job.frame, grid.origin));
  for (Vec3& axis : grid.axes) axis = job.axis.upright(to_scanner_frame(job.frame, axis));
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
