// Starting reconstructions, and what becomes of their results.

#include <algorithm>

#include "recon/batch/scan_search.h"
#include "recon/io/open_scan.h"
#include "recon/io/writers/volume_writer.h"
#include "ui/kit/qt_text.h"
#include "ui/session/jobs/aligned_grid.h"
#include "ui/session/jobs/regions.h"
#include "ui/session/models/wording.h"
#include "ui/session/models/workspace.h"

namespace feldspar {

namespace fs = std::filesystem;

namespace {

Options not_insisting_on_gpu(Options options) {
  if (options.backend == BackendChoice::cuda) options.backend = BackendChoice::automatic;
  return options;
}

}  // namespace

void Workspace::connect_runner() {
  connect(&runner_, &Runner::busy_changed, this, &Workspace::state_changed);
  connect(&runner_, &Runner::began, this, [this](const Recipe& recipe) {
    run_scan_ = recipe.scan;
    log_.add(Level::info, "Reconstructing " + qt_path(recipe.scan));
  });
  connect(&runner_, &Runner::noted, this, [this](const Note& note) {
    const Level level = note.severity == Severity::warning ? Level::warning : Level::info;
    log_.add(level, in_window_words(qt_text(note.message)));
  });
  connect(&runner_, &Runner::volume_begun, this, [this] {
    if (ran_open_scan()) show_own_result();
  });
  connect(&runner_, &Runner::finished, this, &Workspace::take_result);
  connect(&runner_, &Runner::failed, this, [this](const Failure& failure) {
    making_overview_ = false;
    // The queue has gone on to its next scan, and shows this failure in its table.
    if (runner_.busy()) return log_.add(Level::error, failure_text(failure));
    report(Activity::reconstruct, failure);
  });
}

/// The preview's estimates are not worth making twice.
OpenedScan Workspace::settled_scan() const {
  OpenedScan settled = scan_.opened();
  if (scan_.job() && !previewer_.busy()) settled.recipe.options = scan_.job()->options;
  return settled;
}

void Workspace::reconstruct() {
  results_.free_removed();
  if (!runner_.busy()) runner_.start({.open = [opened = settled_scan()] { return opened; }});
}

void Workspace::reconstruct_to(const fs::path& file, const OutputOptions& how) {
  if (runner_.busy()) return;
  results_.free_removed();
  OpenedScan opened = settled_scan();
  opened.recipe.output.overwrite = how.overwrite;
  opened.recipe.output.resume = how.resume;
  runner_.start({.open = [opened] { return opened; }, .output = [file] { return file; }});
  Q_EMIT file_run_began({opened.recipe, file});
}

void Workspace::reconstruct_live(const std::function<Recipe()>& recipe, Liveness liveness) {
  results_.free_removed();
  if (runner_.busy()) return;
  runner_.start({.open = [recipe] { return OpenedScan{.recipe = recipe()}; }, .live = liveness});
}

void Workspace::reconstruct_aligned(const Result& result) {
  results_.free_removed();
  opener_.start_next(
      [result](const std::stop_token& stop) {
        return in_scan_frame(result,
                             result.inspection.alignment.inverse()(aligned_grid(result, {}, stop)));
      },
      [this, result](const Grid& grid) {
        if (!result.is_of(scan_.recipe().scan) || runner_.busy()) return;
        Recipe recipe = *result.recipe;
        set_grid(recipe.options, grid);
        if (without_gpu_) recipe.options = not_insisting_on_gpu(recipe.options);
        if (!fits_in_memory(grid, recipe.options)) {
          scan_.set_options(recipe.options, "Aligned grid");
          Q_EMIT too_large_for_memory();
          return;
        }
        runner_.start(
            {.open = [recipe] { return reopen_scan(recipe); },
             .around = [result](const auto& run) { return successor_of(result, run()); }});
      },
      [this](const Failure& failure) { report(Activity::reconstruct, failure); });
}

void Workspace::enqueue(const std::vector<fs::path>& places) {
  // A search gives way to the next, so each has all the places that are still to do.
  unsearched_.insert(unsearched_.end(), places.begin(), places.end());
  searcher_.start(
      [all = unsearched_, output = queue_.settings().folder](const std::stop_token&) {
        return find_scans(all, output, false);
      },
      [this, count = unsearched_.size()](const std::vector<fs::path>& scans) {
        // Scans at several depths would each leave a summary of their own.
        const fs::path place = std::exchange(unsearched_, {}).front();
        const auto is_deeper = [&](const fs::path& scan) {
          return !same_scan(scan.parent_path(), scans.front().parent_path());
        };
        if (BatchSettings settings = queue_.settings();
            settings.folder.empty() && count == 1 && std::ranges::any_of(scans, is_deeper)) {
          settings.folder = place / "volumes";
          queue_.set_settings(settings);
        }
        for (const fs::path& scan : scans) queue_.add({.scan = scan});
      });
}

void Workspace::resume(const FileRun& run) {
  if (runner_.busy()) return;
  Recipe recipe = run.recipe;
  if (without_gpu_) recipe.options = not_insisting_on_gpu(recipe.options);
  const auto open = [recipe] {
    OpenedScan opened{.scan = open_scan(recipe.scan, recipe.options), .recipe = recipe};
    opened.recipe.output.resume = true;
    return opened;
  };
  runner_.start({.open = open, .output = [file = run.file] { return file; }});
  Q_EMIT file_run_began(run);
}

void Workspace::discard_run(const fs::path& file) {
  // A waiting task gives way to the next, so each has all the files that are still to go.
  if (!discarder_.busy()) discarded_.clear();
  discarded_.push_back(file);
  discarder_.start_next(
      [files = discarded_](const std::stop_token&) {
        std::ranges::for_each(files, discard_interrupted_run);
        return true;
      },
      [](bool) {}, [this](const Failure& failure) { report(Activity::save, failure); });
}

void Workspace::make_overview() {
  if (runner_.busy()) return;
  making_overview_ = true;
  runner_.start({.open = [opened = scan_.opened()] {
    OpenedScan coarse = opened;
    coarse.recipe.options = overview_options(opened.scan, opened.recipe.options);
    return coarse;
  }});
}

void Workspace::set_region(const Bounds& region) {
  try {
    scan_.set_options(region_options(scan_.scan(), scan_.options(), region), "Region");
  } catch (const Error&) {
    report(Activity::preview, current_failure());
  }
}

void Workspace::take_result(const Result& result) {
  Q_EMIT succeeded(Activity::reconstruct);
  if (std::exchange(making_overview_, false)) {
    if (ran_open_scan()) Q_EMIT overview_made(result);
    return;
  }
  if (!result.profile) return announce("Kept " + qt_path(result.file));
  const QString what = result.volume ? result.name : qt_path(result.file);
  const QString warned =
      result.warnings.empty() ? "" : ", with " + count_text(result.warnings.size(), "warning");
  announce("Reconstructed " + what + " in " + duration_text(result.profile->wall_s) + warned);
  if (runner_.is_live()) {
    results_.add(result, "Reconstruct");
    // The form is to have all its views.
    return opener_.start(
        [recipe = *result.recipe](const std::stop_token&) { return reopen_scan(recipe); },
        [this](OpenedScan opened) { scan_.set_scan(std::move(opened)); },
        [this](const Failure& failure) { report(Activity::open, failure); });
  }
  // Whoever has gone on to another scan is left at it.
  if (result.volume) return results_.add(result, "Reconstruct", ran_open_scan());
  results_.check_files();
  if (std::ranges::count(queue_.rows(), result.file, &QueueItem::output) == 0) open_written(result);
}

void Workspace::open_written(const Result& written) {
  start_opening(
      written.file,
      [written, limit = written.recipe ? written.recipe->options.memory_limit_bytes
                                       : memory_limit_bytes()](const std::stop_token& stop) {
        Result result = open_result(written.file, limit, stop);
        result.profile = written.profile;

        return result;
      });
}

void Workspace::go_on_without_gpu() {
  without_gpu_ = true;
  scan_.set_options(not_insisting_on_gpu(scan_.options()), "Backend");
  preview();
}

}  // namespace feldspar
