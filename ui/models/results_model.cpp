#include "ui/models/results_model.h"

#include <algorithm>

#include "recon/core/option_table.h"
#include "recon/core/text.h"
#include "ui/models/field_state.h"
#include "ui/models/wording.h"
#include "ui/style/theme.h"
#include "ui/tasks/qt_text.h"

namespace feldspar {
namespace {

QString description(const Result& result) {
  const Grid& grid = result.volume.grid();
  QStringList lines{
      QString("%1 voxels of %2 mm").arg(size_text(grid.size)).arg(grid.spacing.x, 0, 'g', 4),
      result.exported() ? qt_path(result.file) : "Not exported"};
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

void ResultsModel::add(Result result) {
  const QString name = result.name;
  for (int number = 2; std::ranges::count(rows(), result.name, &Result::name) > 0; ++number) {
    result.name = name + " (" + QString::number(number) + ")";
  }
  append_row(std::move(result));
  set_current(rowCount() - 1);
}

void ResultsModel::remove(int row) {
  if (row < 0 || row >= rowCount()) return;
  const int next = std::min(current_ - (row < current_ ? 1 : 0), rowCount() - 2);
  current_ = -1;
  erase_row(row);
  set_current(next);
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
    replace_row(row, std::move(result));
  }
}

QVariant ResultsModel::cell(const Result& result, int column, int role) const {
  if (role == Qt::ToolTipRole) return plain_tip(description(result));
  if (role == Qt::DecorationRole && column == 0) return icon(result.exported() ? "save" : "volume");
  if (role != Qt::DisplayRole) return {};
  if (column == 0) return result.name;
  const QString bytes = qt_text(bytes_text(result.volume.grid().voxels() * 4));
  return result.volume.on_disk() ? bytes + " on disk" : bytes;
}

}  // namespace feldspar
