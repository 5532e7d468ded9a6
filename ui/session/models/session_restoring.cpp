// Finding and restoring the work that another window left.

#include <algorithm>

#include "ui/session/jobs/locked_folder.h"
#include "ui/session/models/session.h"
#include "ui/session/models/wording.h"
#include "ui/session/models/workspace.h"

namespace feldspar {

namespace fs = std::filesystem;

struct Session::Reopened {
  std::vector<Result> results;
  std::optional<OpenedScan> scan;
  SessionState unopened;
  std::vector<Failure> problems;

  /// One file that has gone must not cost the rest.
  Reopened(const SessionState& state, const std::stop_token& stop) {
    const auto limit = state.scan ? state.scan->options.memory_limit_bytes : std::nullopt;
    for (const SessionState::StoredResult& stored : state.results) {
      try {
        results.push_back(open_result(stored.file, limit, stop));
        results.back().name = stored.name;
        results.back().rescued = stored.rescued;
        results.back().warnings = stored.warnings;
        if (stored.inspection) results.back().inspection = *stored.inspection;
      } catch (const Error&) {
        problems.push_back(current_failure());
        if (stored.rescued) unopened.results.push_back(stored);
      }
    }
    try {
      if (state.scan) scan = reopen_scan(*state.scan);
    } catch (const Error&) {
      problems.push_back(current_failure());
      unopened.scan = state.scan;
    }
  }
};

Session::Found Session::take_latest(const fs::path& only) {
  Found latest;
  for (std::unique_ptr<LockedFolder>& folder : LockedFolder::abandoned(parent_folder())) {
    if (!only.empty() && folder->path().filename() != only.filename()) continue;
    try {
      latest.state = load_session(folder->path());
    } catch (const Error&) {
      latest.problems.push_back(current_failure());
      continue;
    }
    folder->keep(!latest.state.empty());
    if (latest.state.empty()) continue;
    latest.folder = std::move(folder);
    break;
  }
  return latest;
}

void Session::look_for_work(const fs::path& only) {
  const auto log = [this](const Failure& failure) {
    workspace_.log().add(Level::warning, failure_text(failure));
  };
  finder_.start([only](const std::stop_token&) { return take_latest(only); },
                [this, log, asked = !only.empty()](Found latest) {
                  std::ranges::for_each(latest.problems, log);
                  found_ = std::move(latest);
                  if (!found_.folder) return;
                  if (asked) return restore();
                  Q_EMIT found(found_.state);
                },
                log);
}

void Session::discard_found() {
  if (!found_.folder) return;
  if (found_.state.run) workspace_.discard_run(found_.state.run->file);
  for (const QueueItem& item : found_.state.queue) {
    const bool begun = item.state != QueueItem::State::done && !item.output.empty();
    if (begun) workspace_.discard_run(item.output);
  }
  found_.folder->keep(false);
  found_ = {};
  look_for_work();
}

void Session::restore() {
  if (!found_.folder) return;
  restorer_.start(
      [state = found_.state](const std::stop_token& stop) { return Reopened(state, stop); },
      [this](Reopened reopened) { take_reopened(std::move(reopened)); },
      [this](const Failure& failure) { workspace_.report(Activity::open, failure); });
}

void Session::take_reopened(Reopened reopened) {
  const Found taken = std::exchange(found_, {});
  // Half of it must not be stored in place of the whole.
  std::unique_ptr<Worker> writer = std::exchange(writer_, nullptr);
  if (std::ranges::any_of(workspace_.results().rows(), &Result::rescued)) {
    earlier_folders_.push_back(folder_);
  }
  folder_ = taken.folder;
  folder_->keep(false);
  unopened_ = reopened.unopened;

  for (Result& result : reopened.results) workspace_.results().add(std::move(result), "Restore");
  if (reopened.scan) workspace_.take_input(taken.state.scan->scan, *std::move(reopened.scan));
  if (!taken.state.queue.empty()) workspace_.queue().set_settings(taken.state.queue_settings);
  for (const QueueItem& item : taken.state.queue) workspace_.queue().add(item);
  if (taken.state.run && !running_) {
    run_ = taken.state.run;
    check_run(true);
  }
  workspace_.history().clear();
  writer_ = std::move(writer);
  stored_ = {};
  store();
  workspace_.announce("Restored the work of an earlier window");
  Q_EMIT restored();
  for (const Failure& problem : reopened.problems) workspace_.report(Activity::open, problem);
}

}  // namespace feldspar
