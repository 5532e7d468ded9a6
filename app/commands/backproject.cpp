#include "app/commands.h"
#include "app/console.h"
#include "app/option_flags.h"
#include "recon/base/os/file.h"
#include "recon/engine/reconstructor.h"
#include "recon/io/open_scan.h"
#include "recon/io/recipes/recipe.h"
#include "recon/io/writers/volume_writer.h"

namespace feldspar {
namespace {

struct BackprojectArguments {
  std::string scan, output;
  OutputOptions storage;
  OptionFlags flags;
};

void backproject(const BackprojectArguments& arguments) {
  const std::stop_token stop = interrupt_token();
  Recipe recipe = recipe_for(to_path(arguments.scan));
  recipe.options.mask = false;
  arguments.flags.apply(recipe.options);
  const Scan scan = open_scan(recipe.scan, recipe.options);
  const auto sink = open_volume_sink(to_path(arguments.output), arguments.storage);
  Console console;
  Reconstructor().backproject(scan, recipe.options, *sink, stop, console.events());
}

}  // namespace

void add_backproject_command(CLI::App& app) {
  const auto arguments = std::make_shared<BackprojectArguments>();
  CLI::App& command = *app.add_subcommand(
      "backproject",
      "Backprojects a scan without filtering or weighting, and by default without a mask.");
  command
      .add_option("STACK", arguments->scan,
                  "The projections, as a 3D stack or any other kind of scan.")
      ->required();
  add_value(command, "-o,--output", "FILE", arguments->output, "The volume to write.")->required();
  command.add_flag("--overwrite", arguments->storage.overwrite, "Replaces an existing output.");
  arguments->flags.add_to(command, {"input", "geometry", "grid", "machine"});
  command.callback([arguments] { backproject(*arguments); });
}

}  // namespace feldspar
