#include <fmt/format.h>

#include "app/commands.h"
#include "app/scan_argument.h"
#include "recon/run/inspection.h"

namespace feldspar {
namespace {

struct InspectArguments {
  std::string scan;
  bool json = false;
  OptionFlags flags;
};

void inspect(const InspectArguments& arguments) {
  const auto [recipe, scan] = open_named_scan(arguments.scan, arguments.flags);
  fmt::print("{}", (arguments.json ? inspection_json : inspection_text)(scan, recipe.options));
}

}  // namespace

void add_inspect_command(CLI::App& app) {
  const auto arguments = std::make_shared<InspectArguments>();
  CLI::App& command = *app.add_subcommand(
      "inspect", "Shows what a scan's files state, and what is assumed or missing.");
  add_scan_argument(command, arguments->scan, "A metadata file needs no images beside it.");
  command.add_flag("--json", arguments->json, "Prints the result as JSON.");
  arguments->flags.add_to(command, {"input", "geometry", "reduce"});
  command.callback([arguments] { inspect(*arguments); });
}

}  // namespace feldspar
