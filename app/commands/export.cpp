#include "app/commands.h"
#include "app/console.h"
#include "app/errors.h"
#include "app/option_flags.h"
#include "app/output_flags.h"
#include "recon/engine/reconstructor.h"
#include "recon/io/geometry/rtk_geometry.h"
#include "recon/io/geometry/view_tables.h"
#include "recon/io/input_file.h"
#include "recon/io/open_scan.h"
#include "recon/io/scan_files.h"
#include "recon/io/volumes/volume_file.h"
#include "recon/io/volumes/volume_reader.h"
#include "recon/io/writers/output_claim.h"
#include "recon/io/writers/projection_writer.h"
#include "recon/io/writers/volume_writer.h"

namespace feldspar {
namespace {

struct ExportArguments {
  std::string input;
  std::string output;
  std::string projections;
  std::string voxel;
  OptionFlags flags;
  OutputFlags output_flags;
};

bool names_geometry(const fs::path& path) {
  const std::string extension = lower_extension(path);
  return extension == ".xml" || extension == ".txt" || extension == ".geom";
}

/// What a reconstruction would work from, or for metadata alone, the geometry that it states.
Job prepared(const Scan& scan, const Options& options, const std::stop_token& stop) {
  if (!scan.projections && scan.geometry && options == Options{}) {
    return {.geometry = *scan.geometry, .notes = scan.notes};
  }
  return Reconstructor().prepare(scan, options, stop);
}

void export_projections(const fs::path& path, const Job& job, const std::stop_token& stop) {
  if (!job.projections) throw input_error("The scan has no images.", "Put them beside its file.");
  const View& view = job.geometry.views.front();
  if (lower_extension(path) == ".mha") {
    write_projection_stack(path, *job.projections,
                           {length(view.column_step), length(view.row_step)}, stop);
  } else {
    write_projection_folder(path, *job.projections, stop);
  }
}

void export_scan(const ExportArguments& arguments) {
  const std::stop_token stop = interrupt_token();
  Recipe recipe = recipe_for(to_path(arguments.input));
  arguments.flags.apply(recipe.options);
  arguments.output_flags.apply(recipe);
  const fs::path geometry = to_path(arguments.output);
  const fs::path projections = to_path(arguments.projections);
  if (!geometry.empty() && !names_geometry(geometry)) {
    throw bad_file(geometry, "is not the name of a geometry file", "End it in .xml or .txt.");
  }

  for (const fs::path& path : {geometry, projections}) {
    if (!fs::is_directory(path) || !fs::is_empty(path))
      require_replaceable(path, recipe.output.overwrite);
  }
  const Scan scan = open_scan(recipe.scan, recipe.options);
  check_outputs({geometry, projections}, {}, input_files(scan, recipe.options));
  const Job job = prepared(scan, recipe.options, stop);
  for (const Note& note : job.notes) print_note(note);
  if (!projections.empty()) export_projections(projections, job, stop);
  if (geometry.empty()) return;
  (lower_extension(geometry) == ".xml" ? write_rtk_geometry : write_astra_vectors)(
      geometry, moved(job.geometry, job.axis.inverse()));
}

/// A copy keeps the warnings of its original.
std::optional<Recipe> recipe_to_copy(const fs::path& input, const fs::path& output) {
  const SideFile own = recipe_beside(without_final_slash(input));
  if (!fs::exists(own.path) || own.is_foreign()) return std::nullopt;
  std::optional<Recipe> recipe;
  const auto error = error_of([&] {
    check_outputs({}, std::array{recipe_beside(output)}, {});
    recipe = load_recipe(own.path);
  });
  if (error)
    print_note({Severity::warning, "", fmt::format("The copy gets no recipe. {}", error->what())});
  return recipe;
}

void export_volume(const ExportArguments& arguments) {
  Recipe settings;
  arguments.flags.apply(settings.options);
  arguments.output_flags.apply(settings);
  VolumeHints hints{.raw_layout = settings.options.raw_layout};
  if (!arguments.voxel.empty()) {
    OptionSpec voxel = *find_option("spacing");
    voxel.name = "voxel";
    set_option(settings.options, voxel, arguments.voxel);
    hints.voxel_mm = settings.options.spacing_mm;
  }
  const VolumeFile file(to_path(arguments.input), hints);
  std::ranges::for_each(file.notes(), print_note);
  const VolumeSource volume(file, 0);
  settings.output.given_hounsfield = volume.unit() == hounsfield_unit;
  settings.output.given_no_unit = volume.unit().empty();
  check_outputs(volume_files(to_path(arguments.output)), {}, file.files());
  const std::optional<Recipe> recipe =
      recipe_to_copy(to_path(arguments.input), to_path(arguments.output));
  settings.output.recipe_follows = recipe.has_value();
  const auto sink = open_volume_sink(to_path(arguments.output), settings.output);
  copy_volume(volume, *sink, {.memory_limit_bytes = settings.options.memory_limit_bytes},
              interrupt_token());
  std::ranges::for_each(sink->notes(), print_note);
  if (!recipe) return;
  save_recipe(recipe_path_for(to_path(arguments.output)),
              recipe_of_copy(*recipe, settings.output, sink->notes()));
}

void run_export(const ExportArguments& arguments) {
  if (arguments.output.empty() && arguments.projections.empty()) {
    throw input_error("No output was given.", "Give --output, --projections or both.");
  }
  const bool scan = !arguments.projections.empty() || names_geometry(to_path(arguments.output));
  (scan ? export_scan : export_volume)(arguments);
}

}  // namespace

void add_export_command(CLI::App& app) {
  const auto arguments = std::make_shared<ExportArguments>();
  CLI::App& command = *app.add_subcommand(
      "export", "Converts a volume, or writes a scan's geometry and views for other toolkits.");
  command.add_option("INPUT", arguments->input, "A volume, or a scan as for reconstruct.")
      ->required();
  add_value(command, "-o,--output", "FILE", arguments->output,
            "A volume in the format of its extension, numbered slices such as "
            "FOLDER/name_####.tif, or the scan's geometry: .xml for RTK, "
            ".txt for ASTRA's vectors.");
  add_value(command, "--voxel", "MM", arguments->voxel,
            "The voxel size of the input, as one number or three. With this flag, naming one "
            "numbered slice opens its whole series.");
  add_value(command, "--projections", "PATH", arguments->projections,
            "Writes the scan's views, as stored, to a folder of TIFF images or a .mha stack.");
  arguments->output_flags.add_to(command);
  arguments->flags.add_to(command, {"input", "geometry", "reduce"});
  arguments->flags.add_named(command, {"memory-limit"});
  command.callback([arguments] { run_export(*arguments); });
}

}  // namespace feldspar
