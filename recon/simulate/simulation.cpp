#include "recon/simulate/simulation.h"

#include "recon/base/os/file.h"
#include "recon/io/geometry/placement.h"
#include "recon/io/recipes/recipe.h"
#include "recon/io/writers/projection_writer.h"
#include "recon/preprocess/job.h"
#include "recon/scan/turned.h"
#include "recon/trajectories/trajectory.h"

namespace feldspar {
namespace {

/// The typed geometry, completed by a usual scanner's.
Options typed_geometry(const Simulation& simulation) {
  Options typed = simulation.geometry;
  if (typed.axis_offset_px.automatic || typed.tilt_deg.automatic) {
    throw input_error("A simulation has nothing to estimate from.",
                      "Give a number instead of auto.");
  }
  const double pixel_mm = 400.0 / simulation.detector[0];
  if (!typed.geometry_file.empty()) return typed;
  set_circle(typed,
             {.beam = typed.beam.value_or(Beam::cone),
              .source_to_axis_mm = typed.source_to_axis_mm.value_or(1000),
              .source_to_detector_mm = typed.source_to_detector_mm.value_or(1500),
              .pixel_mm = typed.pixel_mm.value_or(std::array{pixel_mm, pixel_mm}),
              .axis_offset_px = typed.axis_offset_px.value.value_or(0),
              .central_row_px = typed.central_row_px,
              .tilt_deg = typed.tilt_deg.value.value_or(0),
              .slant_deg = typed.slant_deg.value_or(0)},
             typed.arc_deg.value_or(typed.helix_rise_mm ? 720 : 360));
  return typed;
}

Phantom phantom_for(const Coverage& field, bool plain_ball) {
  const double radius = 0.75 * field.field_radius_mm;
  const auto [bottom, top] = field.grid_heights_mm();
  Phantom phantom = plain_ball    ? Phantom{demo_phantom(radius).front()}
                    : field.relay ? rod_phantom(radius, std::max(0.45 * (top - bottom), radius / 4))
                    : suits_plates(field.path) ? plate_phantom(radius)
                                               : demo_phantom(radius);
  for (Ellipsoid& part : phantom)
    part.centre_mm.z += field.path == Path::circle ? 0 : (top + bottom) / 2;
  return phantom;
}

}  // namespace

void set_circle(Options& options, const CircularScan& circle, double arc_deg) {
  options.beam = circle.beam;
  if (circle.beam == Beam::cone) {
    options.source_to_axis_mm = circle.source_to_axis_mm;
    options.source_to_detector_mm = circle.source_to_detector_mm;
  }
  options.pixel_mm = circle.pixel_mm;
  options.arc_deg = arc_deg;
  options.axis_offset_px = {circle.axis_offset_px};
  options.central_row_px = circle.central_row_px;
  options.tilt_deg = {circle.tilt_deg};
  options.slant_deg = circle.slant_deg;
  if (circle.helix_rise_mm != 0) options.helix_rise_mm = circle.helix_rise_mm;
}

int write_simulation(const std::filesystem::path& folder, const Simulation& simulation,
                     const std::stop_token& stop) {
  if (std::filesystem::exists(folder) &&
      !(is_directory(folder) && std::filesystem::is_empty(folder))) {
    throw output_error(path_text(folder) + " exists, and is not an empty folder.",
                       "Choose a new folder.");
  }
  Recipe recipe{.scan = folder, .options = typed_geometry(simulation)};
  const bool counts = simulation.exposure.i0 > 0;
  recipe.options.input_kind = counts ? InputKind::counts : InputKind::line_integrals;
  if (counts) recipe.options.i0 = {simulation.exposure.i0};

  // An empty scan of this geometry has it checked, and gives the field of view.
  Scan scan{.path = path_text(folder), .facts = {.detector_pixels = as_read(simulation.detector)}};
  if (const std::string& file = recipe.options.geometry_file; !file.empty())
    apply_geometry_file(scan, to_path(file), std::nullopt, recipe.options);
  const Fact<int> views = describe(scan, {}).views;
  scan.projections =
      phantom_source({}, {.columns = simulation.detector[0],
                          .rows = simulation.detector[1],
                          .views = std::vector<View>(views ? views->value : simulation.views)});
  const Job job = make_job(scan, recipe.options);
  if (scan.geometry) scan.geometry = moved(*scan.geometry, job.axis);
  const bool turn = scan.geometry && axis_lies_along_rows(*scan.geometry);
  Geometry geometry = placed_views(scan, job.facts, recipe.options, turn);
  if (turn) geometry = turned(turned(turned(geometry)));
  write_projection_folder(folder,
                          *phantom_source(phantom_for(job.coverage, simulation.plain_ball),
                                          geometry, simulation.exposure),
                          stop);
  if (simulation.hide_alignment) {
    recipe.options.axis_offset_px = recipe.options.tilt_deg = {};
    recipe.options.circle_offsets_px = recipe.options.stage_errors_mm = {};
  }
  save_recipe(folder / folder_recipe_name, recipe);
  return static_cast<int>(geometry.views.size());
}

}  // namespace feldspar
