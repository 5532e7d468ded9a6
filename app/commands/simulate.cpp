#include <fmt/format.h>

#include <CLI/ExtraValidators.hpp>

#include "app/commands.h"
#include "app/console.h"
#include "app/option_flags.h"
#include "recon/base/os/file.h"
#include "recon/base/size_limits.h"
#include "recon/simulate/simulation.h"

namespace feldspar {
namespace {

struct SimulateArguments {
  std::string folder;
  std::vector<int> detector;
  std::string phantom = "demo";
  bool line_integrals = false;
  Simulation simulation;
  OptionFlags flags;
};

void simulate(const SimulateArguments& arguments) {
  Simulation simulation = arguments.simulation;
  arguments.flags.apply(simulation.geometry);
  if (!arguments.detector.empty())
    simulation.detector = {arguments.detector.front(), arguments.detector.back()};
  if (arguments.line_integrals) simulation.exposure.i0 = 0;
  if (arguments.phantom == "ball") simulation.plain_ball = true;
  const int views = write_simulation(to_path(arguments.folder), simulation, interrupt_token());
  fmt::print(stderr, "Wrote {} views of {} × {} pixels to {}.\n", views, simulation.detector[0],
             simulation.detector[1], arguments.folder);
}

}  // namespace

void add_simulate_command(CLI::App& app) {
  const auto arguments = std::make_shared<SimulateArguments>();
  Simulation& simulation = arguments->simulation;
  CLI::App& command = *app.add_subcommand(
      "simulate", "Simulates a scan of a phantom, and writes its projections and geometry.");
  add_value(command, "-o,--output", "FOLDER", arguments->folder,
            "The folder to write the scan to. It must be new or empty.")
      ->required();
  add_value(
      command, "--detector", "N[,N]", arguments->detector,
      "The detector's size in pixels: one number for a square, or columns and rows. Default: 256.")
      ->delimiter(',')
      ->expected(1, 2)
      ->check(CLI::Range(2, max_detector_side).description(""));
  add_value(command, "--views", "N", simulation.views, "The number of views. Default: 360.")
      ->check(CLI::Range(1, max_views).description(""));
  command
      .add_option("--phantom", arguments->phantom,
                  "The object to scan. ball is a plain ball of water (0.02/mm). demo has inserts "
                  "and beads, and is a ball, a rod or a plate to suit the trajectory.")
      ->check(CLI::IsMember({"demo", "ball"}));
  add_value(command, "--photons", "N", simulation.exposure.photons,
            "Adds photon noise, for this many photons per pixel in the open beam.")
      ->check(CLI::Range(0.0, 1e15).description(""));
  add_value(command, "--seed", "N", simulation.exposure.seed,
            "The seed of the random noise. The same seed gives the same scan.");
  command.add_flag("--line-integrals", arguments->line_integrals,
                   "Writes float32 line integrals instead of 16-bit counts.");
  command.add_flag("--misaligned", simulation.hide_alignment,
                   "Leaves the axis offset, the tilt and any stage errors out of the recipe, for "
                   "alignment to find.");
  arguments->flags.add_named(
      command, {"beam", "source-to-axis", "source-to-detector", "pixel", "arc", "axis-offset",
                "central-row", "tilt", "slant", "helix-rise", "axis-lean", "detector-radius",
                "circles", "circle-step", "circle-offsets", "stage-errors", "geometry"});
  command.callback([arguments] { simulate(*arguments); });
}

}  // namespace feldspar
