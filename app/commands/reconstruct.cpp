#include <fmt/ranges.h>

#include <CLI/ExtraValidators.hpp>

#include "app/commands.h"
#include "app/console.h"
#include "app/errors.h"
#include "app/output_flags.h"
#include "app/scan_argument.h"
#include "recon/base/os/file.h"
#include "recon/cluster/roles.h"
#include "recon/diagnostics/report/report_files.h"
#include "recon/diagnostics/report/report_text.h"
#include "recon/io/live_scan.h"
#include "recon/io/open_scan.h"
#include "recon/io/scan_files.h"
#include "recon/io/writers/volume_writer.h"
#include "recon/run/presets.h"
#include "recon/run/recipe_template.h"
#include "recon/run/run.h"

namespace feldspar {
namespace {

struct ReconstructArguments {
  std::string scan;
  std::string output;
  std::string profile, preset;
  Liveness live;
  bool quiet = false;
  bool resume = false;
  std::optional<bool> mpi;
  double rank_timeout_s = 120;
  OptionFlags flags;
  OutputFlags output_flags;
};

class Reconstruction {
 public:
  explicit Reconstruction(const ReconstructArguments& arguments)
      : arguments_(arguments),
        output_(to_path(arguments.output)),
        recipe_(recipe_for(to_path(arguments.scan))) {
    const auto preset = arguments.preset.empty()
                            ? std::nullopt
                            : std::optional(load_recipe(preset_file(arguments.preset)));
    apply_flags();
    if (arguments.live.views > 0) {
      say({.message = fmt::format("Following {} until it has {} views.", arguments.scan,
                                  arguments.live.views)});
      live_.emplace(recipe_.scan, recipe_.options, arguments.live, interrupt_token());
      // The scanner may have written the folder's recipe by now.
      recipe_ = recipe_for(to_path(arguments.scan));
      apply_flags();
    }
    scan_ = live_ ? live_->scan() : open_scan(recipe_.scan, recipe_.options);
    if (preset) apply_template(*preset, true, scan_, recipe_);
    apply_flags();
  }

  /// `team` is null for a process that works alone.
  void run(Team* team) {
    if (team != nullptr && !team->leads())
      return follow(*team, scan_, recipe_.options, output_, recipe_.output);
    check_names();
    const Outcome outcome = reconstruct(team);
    save_profile(outcome.report);
    if (arguments_.quiet) return;
    fmt::print(stderr, "\n{}\nWrote {}: {} voxels of {:.6g} mm.\n", report_text(outcome.report),
               arguments_.output, fmt::join(outcome.grid.size, " × "), outcome.grid.spacing.x);
  }

 private:
  void apply_flags() {
    arguments_.flags.apply(recipe_.options);
    arguments_.output_flags.apply(recipe_);
    recipe_.output.resume = arguments_.resume;
  }

  void say(const Note& note) const {
    if (!arguments_.quiet) print_note(note);
  }

  bool is_own_recipe() const {
    std::error_code absent;
    return fs::equivalent(to_path(arguments_.scan), recipe_path_for(output_), absent);
  }

  void check_names() const {
    std::vector<fs::path> outputs = volume_files(output_);
    outputs.push_back(to_path(arguments_.profile));
    std::vector<fs::path> inputs = input_files(scan_, recipe_.options);
    // A volume's own recipe is rewritten, to go on describing it.
    if (!is_own_recipe()) inputs.push_back(recipe_file_of(to_path(arguments_.scan)));
    outputs.push_back(recipe_path_for(output_));
    check_outputs(outputs, {}, inputs);
    if (!arguments_.profile.empty()) check_report_path(to_path(arguments_.profile));
    if (!arguments_.resume && resumable_share(output_)) {
      say({Severity::warning, "",
           "Starting from the beginning. --resume would have continued an interrupted run."});
    }
  }

  void save_profile(const RunReport& report) const {
    if (!arguments_.profile.empty()) save_report(report, to_path(arguments_.profile));
  }

  Outcome reconstruct(Team* team) {
    std::optional<RunReport> last;
    try {
      Console console;
      return feldspar::run(
          reconstructor_,
          {.scan = scan_,
           .recipe = recipe_,
           .file = output_,
           .saves_recipe = !(is_own_recipe() && recipe_beside(output_).is_foreign()),
           .team = team,
           .live = live_ ? &*live_ : nullptr,
           .events = arguments_.quiet ? Events{} : console.events(),
           .reported = [&](const RunReport& report, bool) { last = report; }},
          interrupt_token());
    } catch (const Error&) {
      const auto lesser = last ? error_of([&] { save_profile(*last); }) : std::nullopt;
      if (lesser) say({Severity::warning, "", lesser->what()});
      throw;
    }
  }

  const ReconstructArguments& arguments_;
  std::filesystem::path output_;
  Recipe recipe_;
  std::optional<LiveScan> live_;
  Scan scan_;
  Reconstructor reconstructor_;
};

Error with_resume_hint(const Error& error, const std::filesystem::path& output) {
  const std::optional<double> share = resumable_share(output);
  if (!share) return error;
  return {error.kind(), error.what(),
          fmt::format(
              "{}{}{}% of the slices are safely on the disk; --resume continues from there.",
              error.remedy(), error.remedy().empty() ? "" : "\n", static_cast<int>(100 * *share))};
}

void reconstruct_in(Team& team, const ReconstructArguments& arguments) {
  {
    const std::stop_callback pass_on(
        interrupt_token(), [&] { team.fail({ErrorKind::interrupted, "Interrupted.", ""}); });
    if (const auto error = error_of([&] { Reconstruction(arguments).run(&team); })) {
      team.fail(*error);
    }
  }
  // The leader speaks first, since the launcher may end it as soon as another rank has ended.
  if (!team.leads()) team.part();
  const std::optional<Error> failure = team.failure();
  if (failure && *failure->what() != '\0') {
    print_error(with_resume_hint(*failure, to_path(arguments.output)));
  }
  if (team.leads()) team.part();
  if (failure) throw CLI::RuntimeError(exit_status(failure->kind()));
}

void reconstruct(const ReconstructArguments& arguments) {
  const std::filesystem::path output = to_path(arguments.output);
  const bool use_mpi = arguments.mpi.value_or(!started_by_a_rank());
  const auto team = use_mpi ? Team::join(output, arguments.rank_timeout_s) : nullptr;
  if (team && arguments.live.views > 0)
    throw input_error("--live cannot be shared among ranks.", "Start it without mpirun.");
  // Only now, so that a rank which waits in vain for the others can be ended.
  interrupt_token();
  if (team) return reconstruct_in(*team, arguments);
  if (const auto error = error_of([&] { Reconstruction(arguments).run(nullptr); })) {
    throw with_resume_hint(*error, output);
  }
}

}  // namespace

void add_reconstruct_command(CLI::App& app) {
  const auto arguments = std::make_shared<ReconstructArguments>();
  CLI::App& command = *app.add_subcommand("reconstruct", "Reconstructs a scan into a volume.");
  add_scan_argument(command, arguments->scan);
  add_value(command, "-o,--output", "FILE", arguments->output,
            "The volume to write. Its extension chooses the format. A recipe with all the settings "
            "is saved beside it.")
      ->required();
  add_value(command, "--profile", "FILE.json", arguments->profile,
            "Saves the run's timings as JSON. A name ending in .csv gives a table, and one ending "
            "in .trace.json gives a trace for Perfetto.");
  command.add_flag("-q,--quiet", arguments->quiet, "Prints errors only.");
  CLI::Option* resume = command.add_flag(
      "--resume", arguments->resume,
      "Continues an interrupted run from the slices that are on the disk, if there "
      "are any. Refuses if the scan or the options have changed.");
  add_preset_flag(command, arguments->preset);
  CLI::Option* live = add_value(command, "--live", "N", arguments->live.views,
                                "Reconstructs a scan that is still being written and will have N "
                                "views. Each view is added as it arrives.")
                          ->check(CLI::Range(2, max_views).description(""))
                          ->excludes(resume);
  add_value(command, "--live-timeout", "SECONDS", arguments->live.patience_s,
            "With --live, gives up if no new view arrives for this long. Default: 120.")
      ->check(CLI::Range(0.1, 1e6).description(""))
      ->needs(live);
  arguments->flags.add_to(command);
  arguments->output_flags.add_to(command);
  command
      .add_flag("--mpi,!--no-mpi", arguments->mpi,
                "Shares the work with the other processes (ranks) of an MPI job. Default: on if "
                "mpirun started this program directly, and off if it started a script.")
      ->group("machine");
  add_value(command, "--rank-timeout", "SECONDS", arguments->rank_timeout_s,
            "Under mpirun, a rank that does not answer for this long counts as lost. Default: 120.")
      ->check(CLI::Range(1.0, 1e6))
      ->group("machine");
  command.callback([arguments] { reconstruct(*arguments); });
}

}  // namespace feldspar
