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
    const QString text = field_text(spec, value);
    lines << qt_text(spec.label) + ": " + (spec.choices.empty() ? text : choice_text(text)) + " " +
                 qt_text(spec.unit);
  }
  return lines.join('\n');
}

}  // namespace

QString ResultsModel::free_name(const QString& wanted) const {
  QString name = wanted;
  for (int number = 2; std::ranges::count(rows(), name, &Result::name) > 0; ++number)
    name = wanted + " (" + QString::number(number) + ")";
  return name;
}

void ResultsModel::add(Result result, const QString& action, bool make_current) {
  result.name = free_name(result.name);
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

void ResultsModel::clear() {
  set_current(-1);
  while (rowCount() > 0) erase_row(rowCount() - 1);
  free_removed();
}

void ResultsModel::edit(int id, const std::function<void(Result&)>& change) {
  const int row = row_of(id);
  if (row < 0) return;
  Result result = rows()[row];
  change(result);
  replace_row(row, std::move(result));
  Q_EMIT edited();
}

void ResultsModel::inspect(const QString& action, const std::function<void(Inspection&)>& change,
                           bool merge) {
  if (current() == nullptr) return;
  const Inspection before = current()->inspection;
  Inspection after = before;
  change(after);
  if (after == before) return;
  const int id = current()->id;
  const auto setting = [this, id](const Inspection& inspection) {
    return [this, id, inspection] {
      edit(id, [&](Result& result) { result.inspection = inspection; });
    };
  };
  history_.record(
      {action + " of " + current()->name, setting(before), setting(after), is_held(id), merge});
  setting(after)();
}

void ResultsModel::set_labels(int id, int labels_id) {
  edit(id, [labels_id](Result& result) { result.labels_id = labels_id; });
}

void ResultsModel::keep_view(int id, const ViewState& view) {
  if (const int row = row_of(id); row >= 0) unseen_part_of(row).view = view;
}

Qt::ItemFlags ResultsModel::flags(const QModelIndex& index) const {
  return TableModel::flags(index).setFlag(Qt::ItemIsEditable, index.column() == 0);
}

bool ResultsModel::setData(const QModelIndex& index, const QVariant& value, int role) {
  const QString wanted = value.toString().simplified();
  if (index.column() != 0 || role != Qt::EditRole || wanted.isEmpty()) return false;
  const int id = rows().at(index.row()).id;
  const QString before = rows()[index.row()].name;
  if (wanted == before) return true;
  const auto naming = [this, id](const QString& name) {
    return [this, id, name] { edit(id, [&](Result& result) { result.name = name; }); };
  };
  const auto rename = naming(free_name(wanted));
  history_.record({"Rename " + before, naming(before), rename, is_held(id)});
  rename();
  return true;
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
  if (role != Qt::DisplayRole && role != Qt::EditRole) return {};
  if (column == 0) return result.name;
  const QString bytes = qt_text(bytes_text(result.volume.grid().voxels() * 4));
  return result.volume.on_disk() ? bytes + " on disk" : bytes;
}

}  // namespace feldspar
