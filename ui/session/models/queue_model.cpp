#include "ui/session/models/queue_model.h"

#include <algorithm>

#include "ui/kit/qt_text.h"
#include "ui/kit/theme.h"
#include "ui/kit/undo_history.h"
#include "ui/session/models/log_model.h"
#include "ui/session/models/wording.h"

namespace feldspar {

using State = QueueItem::State;

QueueModel::QueueModel(Runner& runner, UndoHistory& history)
    : TableModel({"Scan", "State", "Details"}), runner_(runner), history_(history) {
  connect(&runner, &Runner::writing, this, &QueueModel::take_output);
  connect(&runner, &Runner::finished, this, &QueueModel::take_result);
  connect(&runner, &Runner::failed, this, &QueueModel::take_failure);
  connect(&runner, &Runner::progressed, this, [this](const Progress& progress) {
    if (!running()) return;
    set_state(running_, State::running, QString("%1%").arg(std::lround(100 * progress.fraction)));
  });
}

void QueueModel::set_settings(const BatchSettings& settings) {
  const BatchSettings before = std::exchange(settings_, settings);
  if (before == settings) return;
  history_.record({.name = "Queue settings",
                   .undo = [this, before] { set_settings(before); },
                   .redo = [this, settings] { set_settings(settings); },
                   .merges = true});
  Q_EMIT settings_changed();
}

void QueueModel::add(QueueItem item) {
  if (item.state == State::running) {
    item.state = State::waiting;
    item.detail = "Interrupted. Start goes on from the last slab on disk.";
  }
  for (int row = 0; row < rowCount(); ++row) {
    QueueItem other = rows()[row];
    if (scan_name(other.scan) != scan_name(item.scan) ||
        other.scan.parent_path() == item.scan.parent_path())
      continue;
    item.has_namesake = true;
    // One that has begun keeps the name of its file.
    other.has_namesake = other.has_namesake || other.output.empty();
    replace_row(row, other);
  }
  append_row(item);
  history_.record({"Queue " + scan_name(item.scan), [=, this] { take_out(row_of(item.scan)); },
                   [=, this] { put_in(rowCount(), item); }});
}

void QueueModel::remove(int row) {
  if (row == running_) return;
  const QueueItem item = rows().at(row);
  take_out(row);
  history_.record({"Remove " + scan_name(item.scan) + " from the queue",
                   [=, this] { put_in(std::min(row, rowCount()), item); },
                   [=, this] { take_out(row_of(item.scan)); }});
}

void QueueModel::repeat(int row) {
  if (row != running_)
    replace_row(
        row,
        {.scan = rows().at(row).scan, .again = true, .has_namesake = rows()[row].has_namesake});
}

int QueueModel::row_of(const std::filesystem::path& scan) const {
  int row = rowCount() - 1;
  while (row >= 0 && (rows()[row].scan != scan || row == running_)) --row;
  return row;
}

void QueueModel::put_in(int row, const QueueItem& item) {
  if (row <= running_) ++running_;
  insert_row(row, item);
}

void QueueModel::take_out(int row) {
  if (row < 0) return;
  if (row < running_) --running_;
  const QueueItem& item = rows().at(row);
  if (item.state != State::done && !item.output.empty()) Q_EMIT abandoned(item.output);
  erase_row(row);
}

void QueueModel::start(const Recipe& open_scan) {
  if (runner_.busy()) return;
  started_with_ = settings_;
  if (settings_.like_open_scan) started_with_.pattern = open_scan;
  for (int row = 0; row < rowCount(); ++row) {
    if (rows()[row].state == State::failed) set_state(row, State::waiting);
  }
  run_next();
}

int QueueModel::count(State state) const {
  return static_cast<int>(std::ranges::count(rows(), state, &QueueItem::state));
}

int QueueModel::with_warnings() const {
  return static_cast<int>(
      std::ranges::count_if(rows(), [](const QueueItem& item) { return !item.warnings.empty(); }));
}

void QueueModel::set_state(int row, State state, const QString& detail) {
  QueueItem item = rows()[row];
  item.state = state;
  item.detail = detail;
  replace_row(row, item);
}

void QueueModel::take_output(const std::filesystem::path& file) {
  if (!running()) return;
  QueueItem item = rows()[running_];
  item.output = file;
  replace_row(running_, item);
}

void QueueModel::run_next() {
  const auto next = std::ranges::find(rows(), State::waiting, &QueueItem::state);
  if (next == rows().end()) {
    running_ = -1;
    Q_EMIT drained();
    return;
  }
  running_ = static_cast<int>(next - rows().begin());
  set_state(running_, State::running);
  runner_.start(batch_request(*next, started_with_));
}

void QueueModel::take_result(const Result& result) {
  if (!running()) return;
  QueueItem item = rows()[running_];
  item.state = State::done;
  item.warnings = result.warnings;
  item.output = result.file;
  const QString how =
      result.profile ? " in " + duration_text(result.profile->wall_s) : " was there already";
  // The warnings come first, since a long path would push them out of sight.
  item.detail = (in_window_words(item.warnings.join(' ')) + ' ' + self_check_text(result.recipe) +
                 ' ' + qt_path(result.file) + how + ".")
                    .trimmed()
                    .replace(".  ", ". ");
  replace_row(running_, item);
  run_next();
}

void QueueModel::take_failure(const Failure& failure) {
  if (!running()) return;
  const bool first_loss = failure.gpu_lost && !std::exchange(gpu_lost_, true);
  if (failure.cancelled || first_loss) {
    set_state(std::exchange(running_, -1), State::waiting,
              first_loss ? failure.message : "Cancelled");
    return;
  }
  set_state(running_, State::failed, failure_text(failure));
  run_next();
}

QVariant QueueModel::cell(const QueueItem& item, int column, int role) const {
  if (role == Qt::ToolTipRole) return plain_tip(column == 0 ? qt_path(item.scan) : item.detail);
  if (role == Qt::DecorationRole && column == 1) {
    if (item.state == State::waiting) return icon("clock", Tone::muted);
    if (item.state == State::running) return icon("play", Tone::accent);
    if (item.state == State::failed) return level_icon(Level::error);
    return level_icon(item.warnings.empty() ? Level::done : Level::warning);
  }
  if (role != Qt::DisplayRole) return {};
  constexpr std::array states{"Waiting", "Running", "Done", "Failed"};
  if (column == 1 && !item.warnings.empty()) return count_text(item.warnings.size(), "warning");
  if (column == 1) return QString(states.at(static_cast<int>(item.state)));
  return column == 0 ? item.name() : item.detail;
}

}  // namespace feldspar
