#include "ui/models/workspace.h"

#include <QStandardPaths>
#include <algorithm>

#include "recon/core/error.h"
#include "recon/io/open_scan.h"
#include "recon/io/volume_writer.h"
#include "ui/jobs/regions.h"
#include "ui/models/wording.h"
#include "ui/tasks/qt_text.h"

namespace feldspar {

namespace fs = std::filesystem;

namespace {

Options not_insisting_on_gpu(Options options) {
  if (options.backend == BackendChoice::cuda) options.backend = BackendChoice::automatic;
  return options;
}

}  // namespace

Workspace::Workspace() {
  for (const Worker* worker : {&opener_, &rereader_, &exporter_, &saver_, &discarder_}) {
    connect(worker, &Worker::busy_changed, this, &Workspace::state_changed);
  }
  connect(&scan_, &ScanModel::options_changed, this, &Workspace::take_options);
  connect(&queue_, &QueueModel::abandoned, this, &Workspace::discard_run);
  connect_previewer();
  connect_runner();
}

void Workspace::connect_previewer() {
  connect(&previewer_, &Previewer::busy_changed, this, &Workspace::state_changed);
  connect(&previewer_, &Previewer::planned, &scan_, &ScanModel::set_plan);
  connect(&previewer_, &Previewer::previewed, this,
          [this] { Q_EMIT succeeded(Activity::preview); });
  connect(&previewer_, &Previewer::failed, this, [this](const Failure& failure) {
    if (previewer_.busy()) return;
    scan_.set_plan(nullptr);
    report(Activity::preview, failure);
  });
}

void Workspace::connect_runner() {
  connect(&runner_, &Runner::busy_changed, this, &Workspace::state_changed);
  connect(&runner_, &Runner::began, this, [this](const Recipe& recipe) {
    log_.add(Level::info, "Reconstructing " + qt_path(recipe.scan));
  });
  connect(&runner_, &Runner::noted, this, [this](const Note& note) {
    const Level level = note.severity == Severity::warning ? Level::warning : Level::info;
    log_.add(level, in_window_words(qt_text(note.message)));
  });
  connect(&runner_, &Runner::finished, this, &Workspace::take_result);
  connect(&runner_, &Runner::failed, this, [this](const Failure& failure) {
    making_overview_ = false;
    // The queue has gone on to its next scan, and shows this failure in its table.
    if (runner_.busy()) return log_.add(Level::error, failure_text(failure));
    report(Activity::reconstruct, failure);
  });
}

void Workspace::open(const fs::path& path, OpenAs as, const std::vector<Setting>& settings) {
  for (const Setting& setting : settings) {
    if (setting.spec != find_option("memory-limit")) continue;
    Options given;
    set_option(given, *setting.spec, setting.value);
    given_memory_limit_bytes_ = given.memory_limit_bytes;
  }
  start_opening(path, [=, limit = memory_limit_bytes()](const std::stop_token& stop) {
    return open_input(path, as, settings, limit, stop);
  });
}

std::optional<std::int64_t> Workspace::memory_limit_bytes() const {
  return scan_.has_scan() ? scan_.options().memory_limit_bytes : given_memory_limit_bytes_;
}

void Workspace::open_demo(const std::vector<Setting>& settings) {
  const fs::path folder =
      std_path(QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation)) /
      "feldspar" / "demo-scan";
  start_opening(folder, [=](const std::stop_token& stop) {
    ensure_demo_scan(folder, stop);
    return open_scan_with(folder, settings);
  });
}

void Workspace::start_opening(const fs::path& path,
                              const std::function<Input(const std::stop_token&)>& open) {
  opener_.start(
      open, [this, path](Input input) { take_input(path, std::move(input)); },
      [this, path](const Failure& failure) {
        // Files with no header cannot be opened until the form says how they are laid out.
        if (failure.remedy.contains("--raw-layout"))
          take_input(path, OpenedScan{.recipe = {.scan = path}});
        report(Activity::open, failure);
      });
}

void Workspace::take_input(const fs::path& path, Input input) {
  log_.add(Level::info, "Opened " + qt_path(path));
  Q_EMIT succeeded(Activity::open);
  if (auto* result = std::get_if<Result>(&input)) {
    results_.add(std::move(*result));
    Q_EMIT opened(path, true);
    return;
  }
  auto& scan = std::get<OpenedScan>(input);
  previewer_.drop();
  preview_height_ = 0.5;
  files_options_ = scan.recipe.options;
  scan_.set_scan(std::move(scan));
  Q_EMIT opened(path, false);
}

bool Workspace::files_are_current() const {
  return std::ranges::all_of(option_table(), [this](const OptionSpec& spec) {
    return !read_on_opening(spec) || spec.get(files_options_) == spec.get(scan_.options());
  });
}

void Workspace::take_options() {
  rereader_.drop();
  if (!files_are_current()) {
    rereader_.start([recipe = scan_.recipe()](
                        const std::stop_token&) { return open_scan(recipe.scan, recipe.options); },
                    [this](Scan scan) {
                      files_options_ = scan_.options();
                      scan_.set_files(std::move(scan));
                      Q_EMIT succeeded(Activity::open);
                    },
                    [this](const Failure& failure) { report(Activity::preview, failure); });
  }
  preview();
  Q_EMIT state_changed();
}

bool Workspace::ready() const {
  return scan_.has_scan() && scan_.missing().empty() && files_are_current();
}

void Workspace::preview() {
  if (ready()) return previewer_.request(scan_.scan(), scan_.options(), preview_height_);
  previewer_.drop();
  scan_.set_plan(nullptr);
}

void Workspace::set_preview_height(double height) {
  preview_height_ = std::clamp(height, 0.0, 1.0);
  preview();
}

/// The preview's estimates are not worth making twice.
OpenedScan Workspace::settled_scan() const {
  OpenedScan settled = scan_.opened();
  if (scan_.job() && !previewer_.busy()) settled.recipe.options = scan_.job()->options;
  return settled;
}

void Workspace::reconstruct() {
  if (!runner_.busy()) runner_.start({.open = [opened = settled_scan()] { return opened; }});
}

void Workspace::reconstruct_to(const fs::path& file, const OutputOptions& how) {
  if (runner_.busy()) return;
  OpenedScan opened = settled_scan();
  opened.recipe.output.overwrite = how.overwrite;
  opened.recipe.output.resume = how.resume;
  runner_.start({.open = [opened] { return opened; }, .output = [file] { return file; }});
  Q_EMIT file_run_began({opened.recipe, file});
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
    Q_EMIT overview_made(result);
    return;
  }
  const QString what = result.volume ? result.name : qt_path(result.file);
  announce("Reconstructed " + what + " in " + duration_text(result.profile->wall_s));
  if (result.volume) return results_.add(result);
  if (std::ranges::count(queue_.rows(), result.file, &QueueItem::output) == 0) open_written(result);
}

void Workspace::open_written(const Result& written) {
  start_opening(written.file, [written](const std::stop_token& stop) {
    Result result = open_result(written.file, written.recipe->options.memory_limit_bytes, stop);
    result.profile = written.profile;
    return result;
  });
}

void Workspace::export_result(const Result& result, const ExportRequest& request) {
  ExportRequest limited = request;
  limited.memory_limit_bytes = memory_limit_bytes();
  exporter_.start(
      [this, result, limited](const Worker::Context& context) {
        export_volume(result, limited, context, [&](double fraction) {
          context.post([this, fraction] { Q_EMIT export_progressed(fraction); });
        });
        return limited.file;
      },
      [this, volume = result.volume, whole = !request.region](const fs::path& file) {
        if (whole) results_.set_file(volume, file);
        announce("Exported " + qt_path(file));
        Q_EMIT succeeded(Activity::save);
      },
      [this](const Failure& failure) { report(Activity::save, failure); });
}

void Workspace::save_recipe(const fs::path& file) {
  saver_.start_next(
      [file, recipe = scan_.recipe()](const std::stop_token&) {
        feldspar::save_recipe(file, recipe);
        return file;
      },
      [this](const fs::path& saved) {
        announce("Saved " + qt_path(saved));
        Q_EMIT succeeded(Activity::save);
      },
      [this](const Failure& failure) { report(Activity::save, failure); });
}

void Workspace::go_on_without_gpu() {
  without_gpu_ = true;
  scan_.set_options(not_insisting_on_gpu(scan_.options()), "Backend");
  preview();
}

void Workspace::cancel() {
  opener_.drop();
  exporter_.stop();
  runner_.cancel();
}

bool Workspace::busy() const {
  return cancellable() || previewer_.busy() || rereader_.busy() || saver_.busy() ||
         discarder_.busy();
}

void Workspace::report(Activity activity, const Failure& failure) {
  if (failure.cancelled) return announce("Cancelled");
  log_.add(Level::error, failure_text(failure));
  Q_EMIT failed(activity, failure);
}

void Workspace::announce(const QString& message) {
  log_.add(Level::done, message);
  Q_EMIT announced(message);
}

}  // namespace feldspar
