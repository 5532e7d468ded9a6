#include "ui/session/models/session.h"

#include <QUuid>
#include <algorithm>

#include "recon/base/os/host.h"
#include "recon/io/writers/volume_writer.h"
#include "ui/kit/qt_text.h"
#include "ui/session/jobs/locked_folder.h"
#include "ui/session/models/wording.h"
#include "ui/session/models/workspace.h"

namespace feldspar {

namespace fs = std::filesystem;

Session::Session(Workspace& workspace) : workspace_(workspace) {
  connect(&workspace.scan(), &ScanModel::options_changed, this, &Session::store);
  connect(&workspace.scan(), &ScanModel::scan_opened, this, [this] { unopened_.scan.reset(); });
  connect(&workspace.queue(), &QueueModel::settings_changed, this, &Session::store);
  for (const QAbstractItemModel* model :
       std::initializer_list<QAbstractItemModel*>{&workspace.queue(), &workspace.results()}) {
    connect(model, &QAbstractItemModel::rowsInserted, this, &Session::store);
    connect(model, &QAbstractItemModel::rowsRemoved, this, &Session::store);
    connect(model, &QAbstractItemModel::dataChanged, this, &Session::store);
  }
  connect(&workspace, &Workspace::file_run_began, this, [this](const FileRun& run) {
    checker_.drop();
    run_ = run;
    running_ = true;
    store();
  });
  connect(&workspace.runner(), &Runner::finished, this, [this] {
    if (std::exchange(running_, false)) forget_run();
  });
  connect(&workspace.runner(), &Runner::failed, this, [this](const Failure& failure) {
    if (std::exchange(running_, false)) check_run(failure.gpu_lost);
  });
}

Session::~Session() {
  if (folder_ && std::uncaught_exceptions() > 0) folder_->keep();
}

fs::path Session::parent_folder() { return state_folder() / "sessions"; }

const std::shared_ptr<LockedFolder>& Session::folder() {
  if (!folder_) folder_ = LockedFolder::create(parent_folder());
  return folder_;
}

SessionState Session::state() const {
  SessionState state = unopened_;
  if (workspace_.scan().has_scan()) state.scan = workspace_.scan().recipe();
  state.run = run_;
  state.queue_settings = workspace_.queue().settings();
  state.queue = workspace_.queue().rows();
  for (QueueItem& item : state.queue) {
    // Its progress is not worth a write for every percent.
    if (item.state == QueueItem::State::running) item.detail.clear();
  }
  for (const Result& result : workspace_.results().rows()) {
    if (!result.file.empty())
      state.results.push_back(
          {result.name, result.file, result.rescued, result.warnings, result.inspection});
  }
  return state;
}

void Session::store() {
  if (!writer_ || restorer_.busy()) return;
  const SessionState now = state();
  if (std::exchange(stored_, now) == now) return;
  try {
    writer_->start_next(
        [held = folder(), now](const std::stop_token&) {
          save_session(held->path(), now);
          return true;
        },
        [this](bool) { warned_ = false; }, [this](const Failure& failure) { warn(failure); });
  } catch (const Error&) {
    warn(current_failure());
  }
}

void Session::warn(const Failure& failure) {
  stored_ = {};
  if (std::exchange(warned_, true)) return;
  workspace_.log().add(Level::warning, "The queue and the settings would not survive a crash. " +
                                           failure_text(failure));
}

void Session::check_run(bool offer_from_the_start) {
  checker_.start([file = run_->file](const std::stop_token&) { return resumable_share(file); },
                 [this, offer_from_the_start](std::optional<double> share) {
                   if (!share && !offer_from_the_start) return forget_run();
                   Q_EMIT interrupted(run_->file, share.value_or(0));
                 });
}

void Session::forget_run() {
  checker_.drop();
  run_.reset();
  store();
}

void Session::resume_run() {
  if (run_) workspace_.resume(FileRun(*run_));
}

void Session::discard_run() {
  if (!run_ || running_) return;
  workspace_.discard_run(run_->file);
  forget_run();
}

void Session::rescue_results() {
  // Two passes at once would write a result twice.
  if (rescuer_.busy()) return;
  const auto in_memory_alone = [](const Result& result) {
    return result.file.empty() && !result.volume.on_disk();
  };
  const auto& results = workspace_.results().rows();
  const auto next = std::ranges::find_if(results, in_memory_alone);
  if (next == results.end()) {
    Q_EMIT rescued(true);
    return;
  }
  const auto failed = [this](const Failure& failure) {
    workspace_.report(Activity::save, failure);
    Q_EMIT rescued(false);
  };
  try {
    rescuer_.start(
        [held = folder(), result = *next](const std::stop_token& stop) {
          fs::path file =
              held->path() / std_path(QUuid::createUuid().toString(QUuid::Id128) + ".mha");
          export_unaligned(result, file, stop);
          return file;
        },
        [this, volume = next->volume](const fs::path& file) {
          workspace_.results().set_file(volume, file, /*rescued=*/true);
          rescue_results();
        },
        failed);
  } catch (const Error&) {
    failed(current_failure());
  }
}

bool Session::unfinished() const {
  const QueueModel& queue = workspace_.queue();
  return run_ || !unopened_.empty() || queue.running() ||
         queue.count(QueueItem::State::waiting) > 0;
}

fs::path Session::end(bool keep) {
  if (!writer_) return {};
  writer_.reset();
  rescuer_.drop();
  // Work that is being restored is in its folder as it was found.
  if (restorer_.busy()) keep = false;
  restorer_.drop();
  try {
    if (keep) save_session(folder()->path(), state());
  } catch (const Error&) {
    warn(current_failure());
  }
  if (!folder_) return {};
  folder_->keep(keep);
  for (const auto& earlier : earlier_folders_) earlier->keep(keep);
  const fs::path path = std::exchange(folder_, nullptr)->path();
  return keep ? path : fs::path();
}

bool Session::busy() const {
  return finder_.busy() || restorer_.busy() || checker_.busy() || rescuer_.busy() ||
         (writer_ && writer_->busy());
}

}  // namespace feldspar
