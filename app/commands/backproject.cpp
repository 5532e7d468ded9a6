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
  CLI::App& command = *app.add_subcommand("backproject",
                                          "Sums a scan's line integrals into a volume: no filter, "
                                          "no weights, and no mask unless asked.");
  command.add_option("STACK", arguments->scan, "A 3D stack, or any other scan.")->required();
  add_value(command, "-o,--output", "FILE", arguments->output, "The volume.")->required();
  command.add_flag("--overwrite", arguments->storage.overwrite, "Replaces an existing output.");
  arguments->flags.add_to(command, {"input", "geometry", "grid", "machine"});
  command.callback([arguments] { backproject(*arguments); });
}

}  // namespace feldspar
