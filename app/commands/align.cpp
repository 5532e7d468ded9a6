#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "app/commands.h"
#include "app/console.h"
#include "app/scan_argument.h"
#include "recon/align/alignment.h"
#include "recon/align/sweep.h"
#include "recon/base/os/file.h"
#include "recon/base/os/system.h"
#include "recon/base/parallel.h"
#include "recon/base/text.h"
#include "recon/engine/slice_maker.h"
#include "recon/io/scan_files.h"
#include "recon/run/alignment_report.h"

namespace feldspar {
namespace {

using Json = nlohmann::ordered_json;

struct AlignArguments {
  std::string scan;
  bool json = false;
  std::string save;
  std::string swept;
  double from = 0, to = 0;
  int steps = 9;
  double height = 0.5;
  OptionFlags flags;
};

void align(const AlignArguments& arguments, Recipe recipe, const Scan& scan) {
  Alignment alignment;
  with_threads(static_cast<int>(std::min<std::int64_t>(
                   recipe.options.threads.value_or(hardware_threads()), hardware_threads())),
               [&] { alignment = estimate_alignment(scan, recipe.options, interrupt_token()); });
  const Options given = std::exchange(recipe.options, aligned(recipe.options, alignment));
  const std::vector<std::string> flags = changed_flags(given, recipe.options);
  if (arguments.json) {
    fmt::print("{}", alignment_json(alignment, given));
  } else {
    fmt::print("{}\nConfidence {:.2f}.\n", alignment_text(alignment), alignment.confidence);
    const ScanFacts facts = describe(scan, recipe.options);
    if (facts.beam->value == Beam::cone && facts.central_row_px->from == Provenance::assumed)
      fmt::print(
          "The central ray is assumed to meet the middle row. If the images were cropped, give "
          "--central-row.\n");
    if (alignment.trusted() && !flags.empty())
      fmt::print("Reconstruct with: {}\n", fmt::join(flags, " "));
  }
  if (!alignment.trusted())
    fmt::print(stderr, "Warning: the confidence is low. {}\n", alignment.doubt);
  std::ranges::for_each(arc_notes(given, alignment), print_note);
  if (!arguments.save.empty()) save_recipe(to_path(arguments.save), recipe);
}

SweepRequest sweep_request(const AlignArguments& arguments) {
  const std::vector<const OptionSpec*> options = sweepable_options();
  const auto found = std::ranges::find(options, arguments.swept, &OptionSpec::name);
  if (found == options.end()) {
    std::vector<std::string_view> names(options.size());
    std::ranges::transform(options, names.begin(), &OptionSpec::name);
    throw input_error(fmt::format("\"{}\" cannot be swept.", arguments.swept),
                      fmt::format("Give one of {}.", fmt::join(names, ", ")));
  }
  SweepRequest request{.option = *found, .height = arguments.height};
  for (int i = 0; i < arguments.steps; ++i) {
    request.values.push_back(std::lerp(arguments.from, arguments.to, i / (arguments.steps - 1.0)));
  }
  return request;
}

void print_sweep(const AlignArguments& arguments, Recipe recipe, const Scan& scan) {
  const SweepRequest request = sweep_request(arguments);
  // The option may be one that the scan cannot do without.
  set_option(recipe.options, *request.option,
             std::vector{request.values[request.values.size() / 2]});
  Reconstructor reconstructor(
      {.row_cache_bytes = recipe.options.memory_limit_bytes.value_or(available_host_bytes()) / 4});
  const std::stop_token stop = interrupt_token();
  const std::vector<SweepStep> steps = sweep(reconstructor.prepare(scan, recipe.options, stop),
                                             request, slice_maker(reconstructor, scan, stop));
  const double best = std::ranges::max(steps, {}, &SweepStep::sharpness).value;
  if (arguments.json) {
    Json json{{"format_version", 1}, {"option", arguments.swept}, {"sharpest", best}};
    for (const SweepStep& step : steps)
      json["steps"].push_back({{"value", step.value}, {"sharpness", step.sharpness}});
    fmt::print("{}\n", json.dump(2));
    return;
  }
  fmt::print("{:>18}  sharpness\n", arguments.swept);
  for (const SweepStep& step : steps) {
    fmt::print("{:>18.6g}  {:9.4f}{}\n", step.value, step.sharpness,
               step.value == best ? "  sharpest" : "");
  }
}

void run(const AlignArguments& arguments) {
  check_saved_recipe_name(arguments.save);
  const auto [recipe, scan] = open_named_scan(arguments.scan, arguments.flags);
  check_outputs({to_path(arguments.save)}, {}, input_files(scan, recipe.options));
  (arguments.swept.empty() ? align : print_sweep)(arguments, recipe, scan);
}

}  // namespace

void add_align_command(CLI::App& app) {
  const auto arguments = std::make_shared<AlignArguments>();
  CLI::App& command = *app.add_subcommand(
      "align", "Estimates a scan's axis offset, tilt and direction of rotation.");
  add_scan_argument(command, arguments->scan);
  command.add_flag("--json", arguments->json, "Prints the result as JSON.");
  CLI::Option* swept =
      add_value(command, "--sweep", "NAME", arguments->swept,
                "Makes no estimate, but reconstructs one slice for several values of this option, "
                "such as axis-offset, and prints the sharpness of each.");
  swept->needs(
      command.add_option("--from", arguments->from, "The sweep's first value.")->needs(swept));
  swept->needs(command.add_option("--to", arguments->to, "The sweep's last value.")->needs(swept));
  command
      .add_option("--steps", arguments->steps,
                  "The number of values that the sweep tries. Default: 9.")
      ->check(CLI::Range(2, 101))
      ->needs(swept);
  command
      .add_option("--height", arguments->height,
                  "The height of the slice that the sweep reconstructs, from 0 at the bottom to 1 "
                  "at the top. Default: 0.5.")
      ->check(CLI::Range(0.0, 1.0))
      ->needs(swept);
  add_value(command, "--save", "FILE.toml", arguments->save,
            "Saves a recipe of the scan with the estimates.")
      ->excludes(swept);
  arguments->flags.add_to(command);
  command.callback([arguments] { run(*arguments); });
}

}  // namespace feldspar
