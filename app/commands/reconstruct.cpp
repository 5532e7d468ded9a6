#include <fmt/ranges.h>

#include "app/commands.h"
#include "app/console.h"
#include "app/errors.h"
#include "app/interrupt.h"
#include "app/output_flags.h"
#include "app/scan_argument.h"
#include "recon/base/os/file.h"
#include "recon/cluster/follower.h"
#include "recon/cluster/leader.h"
#include "recon/diagnostics/report/report_files.h"
#include "recon/diagnostics/report/report_text.h"
#include "recon/diagnostics/run_monitor.h"
#include "recon/engine/identify_run.h"
#include "recon/engine/reconstructor.h"
#include "recon/io/open_scan.h"
#include "recon/io/recipes/recipe.h"
#include "recon/io/writers/volume_writer.h"

namespace feldspar {
namespace {

struct ReconstructArguments {
  std::string scan;
  std::string output;
  std::string profile;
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
        recipe_(recipe_of(arguments)),
        scan_(open_scan(recipe_.scan, recipe_.options)) {}

  void run_alone() {
    check_outputs();
    const std::unique_ptr<VolumeSink> sink = open_volume_sink(output_, recipe_.output);
    run(recipe_.options, [&](const Events& events) {
      reconstructor_.run(scan_, recipe_.options, *sink, interrupt_token(), events);
    });
  }

  void run_with(Team& team) {
    if (!team.leads()) return follow(team, scan_, recipe_.options, output_, recipe_.output);
    check_outputs();
    const std::unique_ptr<LeaderSink> sink = open_leader_sink(team, output_, recipe_.output);
    // A launcher that loses a rank kills the others before they can say so.
    say({.message = fmt::format("{} ranks share the work. If the job is stopped, or loses a rank, "
                                "the same command with --resume continues it.",
                                team.size())});
    const Options options = team.share_of(recipe_.options);
    run(options, [&](const Events& events) {
      Notes said;
      Events own = events;
      own.note = [&](const Note& note) {
        if (note.id != repair_note_id && events.note) events.note(said.emplace_back(note));
      };
      Profile profile = reconstructor_.run(scan_, options, *sink, team.stop_token(), own);
      sink->merge_into(profile, reconstructor_.pixel_counts());
      for (const Note& note : profile.notes) {
        if (events.note && std::ranges::count(said, note) == 0) events.note(note);
      }
      events.profile(profile);
    });
  }

 private:
  static Recipe recipe_of(const ReconstructArguments& arguments) {
    Recipe recipe = recipe_for(to_path(arguments.scan));
    arguments.flags.apply(recipe.options);
    arguments.output_flags.apply(recipe);
    recipe.output.resume = arguments.resume;
    return recipe;
  }

  void say(const Note& note) const {
    if (!arguments_.quiet) print_note(note);
  }

  void check_outputs() const {
    if (!arguments_.profile.empty()) {
      require_not_an_input(to_path(arguments_.profile), input_files(scan_, recipe_.options));
      check_report_path(to_path(arguments_.profile));
    }
    if (!arguments_.resume && resumable_share(output_)) {
      say({Severity::warning, "",
           "Starting from the beginning. --resume would have continued an interrupted run."});
    }
  }

  void save_profile(const RunReport& report) const {
    if (!arguments_.profile.empty()) save_report(report, to_path(arguments_.profile));
  }

  /// The sink must outlive this: while it does, --resume can make up for a missing recipe.
  void run(const Options& options, const std::function<void(const Events&)>& reconstruct) {
    RunMonitor monitor(scan_, options, output_);
    try {
      Console console;
      reconstruct(monitor.watch(arguments_.quiet ? Events{} : console.events()));
    } catch (const Error&) {
      try {
        save_profile(monitor.finish());
      } catch (const Error& lesser) {
        say({Severity::warning, "", lesser.what()});
      }
      throw;
    }
    const RunReport report = monitor.finish();

    const Job job = reconstructor_.prepare(scan_, recipe_.options);
    recipe_.options = job.options;
    recipe_.warnings = volume_warnings(report.profile.notes);
    save_recipe(recipe_path_for(output_), recipe_);
    save_profile(report);
    if (arguments_.quiet) return;
    fmt::print(stderr, "\n{}\nWrote {}: {} voxels of {:.6g} mm.\n", report_text(report),
               arguments_.output, fmt::join(job.grid.size, " × "), job.grid.spacing.x);
  }

  const ReconstructArguments& arguments_;
  std::filesystem::path output_;
  Recipe recipe_;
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
    if (const auto error = error_of([&] { Reconstruction(arguments).run_with(team); })) {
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
  // Only now, so that a rank which waits in vain for the others can be ended.
  interrupt_token();
  if (team) return reconstruct_in(*team, arguments);
  if (const auto error = error_of([&] { Reconstruction(arguments).run_alone(); })) {
    throw with_resume_hint(*error, output);
  }
}

}  // namespace

void add_reconstruct_command(CLI::App& app) {
  const auto arguments = std::make_shared<ReconstructArguments>();
  CLI::App& command = *app.add_subcommand("reconstruct", "Reconstructs a scan into a volume.");
  add_scan_argument(command, arguments->scan);
  command
      .add_option("-o,--output", arguments->output,
                  "The volume; its extension chooses the format. The recipe goes beside it.")
      ->type_name("FILE")
      ->required();
  command
      .add_option("--profile", arguments->profile,
                  "Saves the profile; as CSV for FILE.csv, and for Perfetto for FILE.trace.json.")
      ->type_name("FILE.json");
  command.add_flag("-q,--quiet", arguments->quiet, "Prints errors only.");
  command.add_flag("--resume", arguments->resume,
                   "Continues an interrupted run from the slices that are on the disk, if there "
                   "are any. Refuses if the scan or the options have changed.");
  arguments->flags.add_to(command);
  arguments->output_flags.add_to(command);
  command
      .add_flag("--mpi,!--no-mpi", arguments->mpi,
                "Shares the work with the job's other ranks. Default: if mpirun has started "
                "this program itself, and not through a script.")
      ->group("machine");
  command
      .add_option("--rank-timeout", arguments->rank_timeout_s,
                  "Under mpirun, the silence after which a rank counts as lost. Default: 120.")
      ->type_name("SECONDS")
      ->check(CLI::Range(1.0, 1e6))
      ->group("machine");
  command.callback([arguments] { reconstruct(*arguments); });
}

}  // namespace feldspar
