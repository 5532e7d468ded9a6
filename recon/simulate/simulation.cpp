#include "recon/simulate/simulation.h"

#include "recon/base/os/file.h"
#include "recon/io/recipes/recipe.h"
#include "recon/io/writers/projection_writer.h"
#include "recon/preprocess/job.h"

namespace feldspar {
namespace {

CircularScan circle_of(const Simulation& simulation) {
  const Options& typed = simulation.geometry;
  if (typed.axis_offset_px.automatic || typed.tilt_deg.automatic) {
    throw input_error("A simulation has nothing to estimate from.",
                      "Give a number instead of auto.");
  }
  const double pixel_mm = 400.0 / simulation.detector[0];
  return {.beam = typed.beam.value_or(Beam::cone),
          .source_to_axis_mm = typed.source_to_axis_mm.value_or(1000),
          .source_to_detector_mm = typed.source_to_detector_mm.value_or(1500),
          .pixel_mm = typed.pixel_mm.value_or(std::array{pixel_mm, pixel_mm}),
          .columns = simulation.detector[0],
          .rows = simulation.detector[1],
          .angles_deg = even_angles_deg(simulation.views, typed.arc_deg.value_or(360)),
          .axis_offset_px = typed.axis_offset_px.value.value_or(0),
          .central_row_px = typed.central_row_px,
          .tilt_deg = typed.tilt_deg.value.value_or(0),
          .slant_deg = typed.slant_deg.value_or(0)};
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
}

void write_simulation(const std::filesystem::path& folder, const Simulation& simulation,
                      const std::stop_token& stop) {
  if (std::filesystem::exists(folder) &&
      !(is_directory(folder) && std::filesystem::is_empty(folder))) {
    throw output_error(path_text(folder) + " exists, and is not an empty folder.",
                       "Choose a new folder.");
  }
  const CircularScan circle = circle_of(simulation);
  Recipe recipe{.scan = folder};
  set_circle(recipe.options, circle, simulation.geometry.arc_deg.value_or(360));
  const bool counts = simulation.exposure.i0 > 0;
  recipe.options.input_kind = counts ? InputKind::counts : InputKind::line_integrals;
  if (counts) recipe.options.i0 = {simulation.exposure.i0};

  // An empty scan of this geometry has it checked, and gives the field of view.
  const Job job = make_job(
      {.path = path_text(folder), .projections = phantom_source({}, circular_geometry(circle))},
      recipe.options);
  Phantom phantom = demo_phantom(0.75 * job.coverage.field_radius_mm);
  if (simulation.plain_ball) phantom.resize(1);
  write_projection_folder(folder, *phantom_source(phantom, job.geometry, simulation.exposure),
                          stop);

  if (simulation.hide_alignment) recipe.options.axis_offset_px = recipe.options.tilt_deg = {};
  save_recipe(folder / folder_recipe_name, recipe);
}

}  // namespace feldspar
