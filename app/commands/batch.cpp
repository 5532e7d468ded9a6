#include "recon/batch/batch.h"

#include <fmt/ranges.h>

#include <CLI/ExtraValidators.hpp>
#include <condition_variable>

#include "app/commands.h"
#include "app/console.h"
#include "app/errors.h"
#include "app/option_flags.h"
#include "app/output_flags.h"
#include "app/scan_argument.h"
#include "recon/base/recorder.h"
#include "recon/base/text.h"
#include "recon/batch/arrivals.h"
#include "recon/batch/scan_search.h"
#include "recon/io/input_file.h"
#include "recon/io/scan_files.h"
#include "recon/io/writers/volume_writer.h"
#include "recon/run/presets.h"

namespace feldspar {
namespace {

struct BatchArguments {
  std::vector<std::string> places;
  std::string output, recipe, preset, analysis;
  std::string format = "mha";
  bool lend_geometry = false, watch = false, quiet = false;
  double settle_s = 60;
  OptionFlags flags;
  OutputFlags output_flags;
};

std::string extension_for(const std::string& format) {
  std::string extension = (format.starts_with('.') ? "" : ".") + lower_case(format);
  std::vector<std::string_view> known;
  for (const VolumeFormatName& name : volume_format_names()) known.push_back(name.extension);
  if (std::ranges::count(known, extension) > 0) return extension;
  throw input_error(fmt::format("--format {}: there is no such format.", format),
                    fmt::format("Choose from {}.", fmt::join(known, ", ")));
}

class BatchCommand {
 public:
  explicit BatchCommand(const BatchArguments& arguments)
      : arguments_(arguments), folder_(to_path(arguments.output)), batch_(request()) {
    std::ranges::transform(arguments.places, std::back_inserter(places_), to_path);
  }

  /// Returns how many failed, or did not pass the analysis.
  int run_once() {
    for (const fs::path& scan : find_scans(places_, folder_, false)) take(scan);
    batch_.summary().save();
    say(fmt::format("{} done, {} kept from before, {} failed. See {}.", made_, kept_, failed_,
                    path_text(folder_ / "summary.html")));
    if (!arguments_.analysis.empty()) say(fmt::format("{} did not pass the analysis.", rejected_));
    return failed_ + rejected_;
  }

  [[noreturn]] void watch() {
    say(fmt::format("Watching. A scan is taken when it has not changed for {:g} s. Ctrl-C ends it.",
                    arguments_.settle_s));
    Arrivals arrivals(arguments_.settle_s);
    while (true) {
      for (const fs::path& scan : find_scans(places_, folder_, true)) {
        if (arrivals.is_ripe(scan, stamp_of_scan(scan, folder_), now_s())) take(scan);
      }
      std::mutex mutex;
      std::unique_lock lock(mutex);
      std::condition_variable_any().wait_for(lock, interrupt_token(),
                                             std::chrono::duration<double>(arguments_.settle_s / 4),
                                             [] { return false; });
      throw_if_stopped(interrupt_token());
    }
  }

 private:
  BatchRequest request() {
    BatchRequest request{.folder = folder_,
                         .extension = extension_for(arguments_.format),
                         .lend_geometry = arguments_.lend_geometry};
    if (!arguments_.recipe.empty()) request.pattern = load_recipe(to_path(arguments_.recipe));
    if (!arguments_.preset.empty()) {
      request.pattern = load_recipe(preset_file(arguments_.preset));
      request.lend_geometry = true;
    }
    if (!arguments_.analysis.empty())
      request.analysis = load_template(to_path(arguments_.analysis));
    request.adjust = [this](Recipe& recipe) {
      arguments_.flags.apply(recipe.options);
      arguments_.output_flags.apply(recipe);
    };
    request.begins = [this](const std::string& name) {
      say("Reconstructing " + name + ".");
      return arguments_.quiet ? Events{} : console_.emplace().events();
    };
    // A mistyped flag is refused once, not for every scan.
    Recipe trial;
    request.adjust(trial);
    return request;
  }

  void say(const std::string& line) const {
    if (!arguments_.quiet) fmt::print(stderr, "{}\n", line);
  }

  void report_verdict(const BatchEntry& entry) {
    const std::string line(trimmed(fmt::format("Analysis of {}: {}. {}", entry.name, entry.analysis,
                                               fmt::join(entry.analysis_remarks, " "))));
    if (!entry.rejected()) return say(line);
    ++rejected_;
    fmt::print(stderr, "{}\n", line);
  }

  void take(const fs::path& scan) {
    const auto [entry, kept] = batch_.take(scan, interrupt_token());
    console_.reset();
    ++(kept ? kept_ : entry.done() ? made_ : failed_);
    if (!entry.done()) fmt::print(stderr, "Error: {} failed. {}\n", entry.name, entry.error);
    if (entry.done())
      say(fmt::format("{} {}.", kept ? "Kept" : "Wrote",
                      path_text(folder_ / to_path(entry.volume))));
    if (!arguments_.analysis.empty() && entry.done()) report_verdict(entry);
    // A spreadsheet may hold the table open, which must not end the night's work.
    if (const auto error = error_of([&] { batch_.summary().save(); }))
      print_note({Severity::warning, "", error->what()});
  }

  const BatchArguments& arguments_;
  fs::path folder_;
  std::optional<Console> console_;
  Batch batch_;
  std::vector<fs::path> places_;
  int made_ = 0, kept_ = 0, failed_ = 0, rejected_ = 0;
};

void batch(const BatchArguments& arguments) {
  interrupt_token();
  for (const std::string& place : arguments.places) {
    if (arguments.watch && !fs::exists(to_path(place)))
      throw bad_file(to_path(place), "does not exist", "Check the name.");
  }
  BatchCommand command(arguments);
  if (arguments.watch) command.watch();
  if (command.run_once() > 0) throw CLI::RuntimeError(1);
}

}  // namespace

void add_batch_command(CLI::App& app) {
  const auto arguments = std::make_shared<BatchArguments>();
  CLI::App& command = *app.add_subcommand("batch", "Reconstructs many scans, and summarises them.");
  command.add_option("FOLDER", arguments->places, "Scans, or folders that hold scans.")->required();
  add_value(command, "-o,--output", "FOLDER", arguments->output,
            "The folder that receives a volume for each scan, summary.html and summary.csv. "
            "Volumes that are already there are kept.")
      ->required();
  add_value(command, "--format", "EXTENSION", arguments->format,
            "The file format of the volumes, given as its extension. Default: mha.");
  CLI::Option* recipe = add_value(
      command, "--recipe", "FILE", arguments->recipe,
      "Gives every scan this recipe's filter, corrections and voxel type. Flags override it.");
  command
      .add_flag("--lend-geometry", arguments->lend_geometry,
                "Scans that state no geometry take the recipe's.")
      ->needs(recipe);
  add_preset_flag(command, arguments->preset)->excludes(recipe);
  add_value(command, "--analysis", "FILE", arguments->analysis,
            "Runs this template of `feldspar analyse` on every volume, and writes "
            "NAME.analysis.pdf, .json and .csv. The batch exits with 1 if a part does not pass.");
  CLI::Option* watch = command.add_flag("--watch", arguments->watch,
                                        "Keeps watching for new scans until you press Ctrl-C.");
  add_value(command, "--settle", "SECONDS", arguments->settle_s,
            "With --watch, how long a scan's files must stay unchanged before it is reconstructed. "
            "Default: 60.")
      ->check(CLI::Range(0.2, 1e6).description(""))
      ->needs(watch);
  command.add_flag("--resume", "Has no effect, since an interrupted volume is always continued.");
  command.add_flag("-q,--quiet", arguments->quiet, "Prints errors only.");
  arguments->flags.add_to(command);
  arguments->output_flags.add_to(command);
  command.callback([arguments] { batch(*arguments); });
}

}  // namespace feldspar
