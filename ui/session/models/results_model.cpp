#include "ui/session/models/results_model.h"

#include <algorithm>

#include "recon/base/text.h"
#include "recon/catalogue/option_table.h"
#include "recon/volume/run_identity.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme.h"
#include "ui/kit/undo_history.h"
#include "ui/session/models/field_state.h"
#include "ui/session/models/log_model.h"
#include "ui/session/models/wording.h"

namespace feldspar {
namespace {

QString description(const Result& result) {
  const Grid& grid = result.volume.grid();
  QStringList lines{
      QString("%1 voxels of %2 mm").arg(size_text(grid.size)).arg(grid.spacing.x, 0, 'g', 4),
      result.exported() ? qt_path(result.file) : "Not exported"};
  if (const QString check = self_check_text(result.recipe); !check.isEmpty()) lines << check;
  for (const QString& warning : result.warnings) lines << "Warning: " + in_window_words(warning);
  if (result.volume.on_disk()) lines << "Too large for memory, so it is read from disk as needed";
  if (!result.recipe) return lines.join('\n');
  for (const OptionSpec& spec : option_table()) {
    const OptionValue value = spec.get(result.recipe->options);
    if (value == spec.get({})) continue;
    lines << qt_text(spec.label) + ": " + field_text(spec, value) + " " + qt_text(spec.unit);
  }
  return lines.join('\n');
}

}  // namespace

void ResultsModel::add(Result result, const QString& action, bool make_current) {
  const QString name = result.name;
  for (int number = 2; std::ranges::count(rows(), result.name, &Result::name) > 0; ++number) {
    result.name = name + " (" + QString::number(number) + ")";
  }
  const int id = result.id = ++last_id_;
  result.file_stamp = stamp_of(result.file);
  append_row(std::move(result));
  if (make_current) set_current(rowCount() - 1);
  history_.record({action + ' ' + rows().back().name, [=, this] { take_out(id); },
                   [=, this] { put_back(id); }, is_held(id)});
}

void ResultsModel::remove(int row) {
  if (row < 0 || row >= rowCount()) return;
  const int id = rows()[row].id;
  take_out(id);
  history_.record({"Remove " + removed_.back().name, [=, this] { put_back(id); },
                   [=, this] { take_out(id); }, is_held(id)});
}

void ResultsModel::take_out(int id) {
  const int row = row_of(id);
  if (row < 0) return;
  const int next = std::min(current_ - (row < current_ ? 1 : 0), rowCount() - 2);
  current_ = -1;
  removed_.push_back(rows()[row]);
  erase_row(row);
  set_current(next);
}

void ResultsModel::put_back(int id) {
  const auto found = std::ranges::find(removed_, id, &Result::id);
  if (found == removed_.end()) return;
  const auto row =
      static_cast<int>(std::ranges::lower_bound(rows(), id, {}, &Result::id) - rows().begin());
  current_ = -1;
  insert_row(row, *found);
  removed_.erase(found);
  set_current(row);
}

std::function<bool()> ResultsModel::is_held(int id) const {
  return [=, this] { return row_of(id) >= 0 || std::ranges::count(removed_, id, &Result::id) > 0; };
}

void ResultsModel::free_removed() {
  removed_.clear();
  history_.prune();
}

int ResultsModel::row_of(int id) const {
  const auto found = std::ranges::find(rows(), id, &Result::id);
  return found == rows().end() ? -1 : static_cast<int>(found - rows().begin());
}

void ResultsModel::check_files() {
  for (int row = 0; row < rowCount(); ++row) {
    const Result& result = rows()[row];
    if (!result.volume.on_disk() && stamp_of(result.file) != result.file_stamp)
      set_file(VolumeSource(result.volume), {});
  }
}

void ResultsModel::set_current(int row) {
  current_ = row;
  Q_EMIT current_changed();
}

void ResultsModel::set_file(const VolumeSource& volume, const std::filesystem::path& file,
                            bool rescued) {
  for (int row = 0; row < rowCount(); ++row) {
    if (rows()[row].volume != volume || (rescued && rows()[row].exported())) continue;
    Result result = rows()[row];
    result.file = file;
    result.rescued = rescued;
    result.file_stamp = stamp_of(file);
    replace_row(row, std::move(result));
  }
}

QVariant ResultsModel::cell(const Result& result, int column, int role) const {
  if (role == Qt::ToolTipRole) return plain_tip(description(result));
  if (role == Qt::DecorationRole && column == 1 && !result.warnings.empty())
    return level_icon(Level::warning);
  if (role == Qt::DecorationRole && column == 1 && result.recipe &&
      result.recipe->self_check == "ok")
    return level_icon(Level::done);
  if (role == Qt::DecorationRole && column == 0) return icon(result.exported() ? "save" : "volume");
  if (role != Qt::DisplayRole) return {};
  if (column == 0) return result.name;
  const QString bytes = qt_text(bytes_text(result.volume.grid().voxels() * 4));
  return result.volume.on_disk() ? bytes + " on disk" : bytes;
}

}  // namespace feldspar
