#include "recon/run/run.h"

#include <fmt/format.h>

#include "recon/catalogue/option_table.h"
#include "recon/cluster/roles.h"
#include "recon/diagnostics/run_monitor.h"
#include "recon/io/live_scan.h"
#include "recon/io/writers/volume_writer.h"

namespace feldspar {
namespace {

void lead(Reconstructor& engine, const Request& request, const Options& options, LeaderSink& sink,
          const Events& events) {
  Notes said;
  const auto say = [&](const Note& note) {
    if (events.note && std::ranges::count(said, note) == 0) events.note(said.emplace_back(note));
  };
  // A launcher that loses a rank kills the others before they can say so.
  say({.message = fmt::format("{} ranks share the work. If the job is stopped, or loses a rank, "
                              "the same command with --resume continues it.",
                              request.team->size())});
  Events own = events;
  own.note = [&](const Note& note) {
    if (note.id != repair_note_id) say(note);
  };
  Profile profile =
      engine.run_checked(request.scan, options, sink, request.team->stop_token(), own);
  sink.merge_into(profile, engine.pixel_counts());
  std::ranges::for_each(profile.notes, say);
  events.profile(profile);
}

/// Slices that an earlier attempt made may be in half precision.
bool stayed_exact(const Notes& notes) {
  return std::ranges::none_of(
      notes, [](const Note& note) { return note.id == "precision-fast" || note.id == "resumed"; });
}

}  // namespace

Outcome run(Reconstructor& engine, const Request& request, const std::stop_token& stop) {
  const Recipe& recipe = request.recipe;
  const Options options =
      request.team != nullptr ? request.team->share_of(recipe.options) : recipe.options;
  OutputOptions output = recipe.output;
  output.recipe_follows = request.saves_recipe;
  // A file's sink lives until the recipe is saved: till then, resuming can make up for a lost one.
  const auto leader =
      request.team != nullptr ? open_leader_sink(*request.team, request.file, output) : nullptr;
  const auto file =
      leader || request.file.empty() ? nullptr : open_volume_sink(request.file, output);

  RunMonitor monitor(request.scan, options, request.file);
  int iterations_done = 0;
  bool stopped_early = false;
  Events events = request.events;
  if (request.reported)
    events.profile = [&](const Profile&) { request.reported(monitor.report(), false); };
  if (events.finish_early) {
    events.finish_early = [&] { return stopped_early = request.events.finish_early(); };
    events.iteration = [&](const Iteration& iteration) {
      iterations_done = iteration.number;
      if (request.events.iteration) request.events.iteration(iteration);
    };
  }
  const auto finish = [&] {
    RunReport report = monitor.finish();
    if (request.reported) request.reported(report, true);
    return report;
  };
  try {
    if (leader) {
      lead(engine, request, options, *leader, monitor.watch(events));
    } else if (request.live != nullptr) {
      engine.run_live(*request.live, options, file ? *file : *request.sink, stop,
                      monitor.watch(events));
    } else {
      engine.run_checked(request.scan, options, file ? *file : *request.sink, stop,
                         monitor.watch(events));
    }
  } catch (...) {
    finish();
    throw;
  }

  Outcome outcome{.recipe = recipe, .report = finish()};
  outcome.recipe.self_check.clear();
  // The estimates are cached by now, and a late stop must not undo a finished volume.
  const Job job = engine.prepare(request.live != nullptr ? request.live->whole() : request.scan,
                                 recipe.options);
  outcome.grid = job.grid;
  outcome.recipe.options =
      iterations_done > 0
          ? with_options(job.options, {{"iterations", std::to_string(iterations_done)}})
          : job.options;
  if (stayed_exact(outcome.report.profile.notes))
    outcome.recipe.options = with_options(outcome.recipe.options, {{"precision", "exact"}});
  outcome.recipe.warnings = volume_warnings(outcome.report.profile.notes);
  if (const auto& check = outcome.report.profile.self_check)
    outcome.recipe.self_check =
        check->causes.empty() && !check->opposite_misfit ? "untested" : check->result;
  if (stopped_early) {
    outcome.recipe.warnings.push_back(
        fmt::format("It was stopped during iteration {}. Its recipe completes that iteration, and "
                    "so gives a slightly different volume.",
                    iterations_done));
  }
  if (request.saves_recipe && !request.file.empty())
    save_recipe(recipe_path_for(request.file), outcome.recipe);
  return outcome;
}

}  // namespace feldspar
