#include <fmt/format.h>

#include "app/commands.h"
#include "app/console.h"
#include "app/scan_argument.h"
#include "recon/base/os/file.h"
#include "recon/engine/reconstructor.h"
#include "recon/io/image_scan.h"
#include "recon/io/scan_files.h"
#include "recon/io/volumes/volume_file.h"
#include "recon/io/volumes/volume_reader.h"
#include "recon/io/writers/volume_writer.h"
#include "recon/preprocess/steps/reduction.h"

namespace feldspar {
namespace {

struct ProjectArguments {
  std::string volume, scan, output, residuals;
  bool difference = false;
  OutputOptions storage;
  OptionFlags flags;
};

/// A stack's own spacing and origin are its detector coordinates, so the output keeps them.
Grid stack_grid(const Recipe& recipe, const Job& job, Index3 size, bool turn) {
  if (const auto stated = stated_stack_grid(recipe.scan); stated && stated->size == size) {
    return *stated;
  }
  const View& view = job.geometry.views.front();
  Vec3 spacing{length(view.column_step), length(view.row_step), 1};
  if (turn) std::swap(spacing.x, spacing.y);
  Grid grid = centred_grid(size, spacing);
  grid.origin.z = 0;
  return grid;
}

/// The view as the scan stores it, which undoes turned().
std::vector<float> stored_pixels(const ProjectedView& view, bool turn, bool difference) {
  std::vector<float> pixels(view.computed.size());
  std::size_t from = 0;
  for (std::size_t row = 0; std::cmp_less(row, view.rows); ++row) {
    for (std::size_t column = 0; std::cmp_less(column, view.columns); ++column, ++from) {
      pixels[turn ? column * view.rows + (view.rows - 1 - row) : from] =
          difference ? view.measured[from] - view.computed[from] : view.computed[from];
    }
  }
  return pixels;
}

void save_residuals(const std::string& file, const Job& job, const std::vector<double>& residuals) {
  std::string table = "view,angle_deg,rms_residual\n";
  for (std::size_t view = 0; view < residuals.size(); ++view) {
    const double angle = degrees(source_angle_rad(job.geometry.beam, job.geometry.views[view]));
    table += fmt::format("{},{:.4f},{:.6g}\n", view, angle < -1e-6 ? angle + 360 : std::abs(angle),
                         residuals[view]);
  }
  replace_file(to_path(file), table);
}

void project(const ProjectArguments& arguments) {
  const std::stop_token stop = interrupt_token();
  const auto [recipe, scan] = open_named_scan(arguments.scan, arguments.flags);
  std::vector<std::filesystem::path> inputs = input_files(scan, recipe.options);
  std::ranges::copy(VolumeFile(to_path(arguments.volume)).files(), std::back_inserter(inputs));
  inputs.push_back(recipe_file_of(to_path(arguments.scan)));
  std::vector<fs::path> outputs = volume_files(to_path(arguments.output));
  outputs.push_back(to_path(arguments.residuals));
  check_outputs(outputs, {}, inputs);
  const auto sink = open_volume_sink(to_path(arguments.output), arguments.storage);
  const Volume volume = read_volume(to_path(arguments.volume));

  Reconstructor reconstructor;
  const Job job = reconstructor.prepare(scan, recipe.options, stop);
  if (job.facts.detector_radius_mm && job.facts.detector_radius_mm->value > 0) {
    throw input_error(
        scan.path + " has a curved detector, and projections are made onto flat ones.",
        "Write its flat equivalent with `feldspar export SCAN --projections flat.mha -o flat.txt`, "
        "and project onto that.");
  }
  const bool turn = needs_turning(scan, recipe.options);
  Index3 size{job.geometry.columns, job.geometry.rows, std::ssize(job.geometry.views)};
  if (turn) std::swap(size[0], size[1]);
  sink->begin(stack_grid(recipe, job, size, turn));

  std::vector<double> residuals(size[2]);
  const auto take = [&](const ProjectedView& view) {
    sink->write({{0, 0, view.index}, {size[0], size[1], 1}},
                stored_pixels(view, turn, arguments.difference));
    if (!view.measured.empty()) residuals[view.index] = view.residual();
  };
  const bool compare = arguments.difference || !arguments.residuals.empty();
  Console console;
  Events events = console.events();
  // The notes are about the stack's pixel values, which matter only to a comparison.
  if (!compare)
    events.note = [print = events.note](const Note& note) {
      if (note.id == "cpu-fallback") print(note);
    };
  reconstructor.project(volume, scan, recipe.options, {take, compare}, stop, events);
  sink->commit();
  if (!arguments.residuals.empty()) save_residuals(arguments.residuals, job, residuals);
}

}  // namespace

void add_project_command(CLI::App& app) {
  const auto arguments = std::make_shared<ProjectArguments>();
  CLI::App& command =
      *app.add_subcommand("project", "Forward projects a volume onto a scan's detector.");
  command
      .add_option("VOLUME", arguments->volume,
                  "The volume to project, with values in 1/mm and in the scan's coordinates.")
      ->required();
  add_value(command, "--like", "STACK", arguments->scan,
            "The stack, or any scan or recipe, that gives the detector and views.")
      ->required();
  add_value(command, "-o,--output", "FILE", arguments->output,
            "The stack of projections to write, with one image for each view.")
      ->required();
  command.add_flag("--overwrite", arguments->storage.overwrite, "Replaces an existing output.");
  command.add_flag("--difference", arguments->difference,
                   "Writes the measured line integrals minus the computed ones.");
  add_value(command, "--residuals", "FILE.csv", arguments->residuals,
            "Saves each view's RMS difference, which shows movement and wrong geometry.");
  arguments->flags.add_to(command, {"input", "geometry", "machine"});
  command.callback([arguments] { project(*arguments); });
}

}  // namespace feldspar
