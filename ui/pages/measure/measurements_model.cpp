#include "ui/pages/measure/measurements_model.h"

#include <algorithm>

#include "recon/analysis/quality/calibration.h"
#include "recon/analysis/quality/measurement_files.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme.h"
#include "ui/session/models/wording.h"
#include "ui/session/models/workspace.h"

namespace feldspar {
namespace {

MeasuredRow measured(const VolumeSource& volume, const Measurement& measurement,
                     const std::stop_token& stop) {
  try {
    return {measurement, measure(volume, measurement, stop), true};
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::interrupted) throw;
    return {measurement, dimensions_of(measurement), true, failure_text(current_failure())};
  }
}

}  // namespace

MeasurementsModel::MeasurementsModel(Workspace& workspace, QObject* parent)
    : TableModel({"Name", "Value"}), workspace_(workspace) {
  setParent(parent);
  const ResultsModel* results = &workspace.results();
  connect(results, &ResultsModel::current_changed, this, &MeasurementsModel::show_current);
  connect(results, &ResultsModel::dataChanged, this, &MeasurementsModel::follow_results);
  show_current();
}

std::vector<Measurement> MeasurementsModel::measurements() const {
  std::vector<Measurement> list(rows().size());
  std::ranges::transform(rows(), list.begin(), &MeasuredRow::measurement);
  return list;
}

std::vector<Measurement> MeasurementsModel::measurements_of(const Result& result) const {
  const auto record = records_.find(result.volume.resident());
  return record == records_.end() ? std::vector<Measurement>() : record->second.measurements;
}

void MeasurementsModel::adopt(const Result& result, std::vector<Measurement> measurements) {
  records_[result.volume.resident()] = {std::move(measurements), result.file, false};
}

QaSubject MeasurementsModel::subject() const {
  const Result& result = *workspace_.results().current();
  return {.name = result.name.toStdString(),
          .volume = result.volume,
          .frame = result.frame,
          .file = result.file,
          .recipe = result.recipe,
          .device = result.profile ? result.profile->device : "",
          .measurements = measurements()};
}

/// An export gives a result its file.
void MeasurementsModel::follow_results() {
  for (const Result& result : workspace_.results().rows()) {
    const auto record = records_.find(result.volume.resident());
    if (record == records_.end() || record->second.file == result.file) continue;
    record->second.file = result.file;
    record->second.may_save = true;
    if (!record->second.measurements.empty()) save(record->second);
  }
}

void MeasurementsModel::show_current() {
  const Result* result = workspace_.results().current();
  if ((result ? result->volume : VolumeSource()) == volume_) return;
  volume_ = result ? result->volume : VolumeSource();
  std::erase_if(records_, [](const auto& entry) { return entry.first.expired(); });
  if (volume_) {
    const int source = workspace_.results().row_of(result->source_id);
    records_.try_emplace(volume_.resident(),
                         Record{source < 0 ? std::vector<Measurement>()
                                           : measurements_of(workspace_.results().rows()[source]),
                                result->file, result->file.empty()});
    if (!records_[volume_.resident()].may_save) load();
  }
  show_record();
}

void MeasurementsModel::show_record() {
  while (rowCount() > 0) erase_row(rowCount() - 1);
  selected_ = -1;
  if (volume_) {
    for (const Measurement& each : records_[volume_.resident()].measurements) {
      append_row({each, dimensions_of(each)});
    }
  }
  read_values();
  Q_EMIT committed();
}

void MeasurementsModel::load() {
  loader_.start(
      [file = measurements_path_for(records_[volume_.resident()].file)](const std::stop_token&) {
        return std::filesystem::exists(file) ? load_measurements(file) : std::vector<Measurement>();
      },
      [this, owner = std::weak_ptr(volume_.resident())](std::vector<Measurement> loaded) {
        Record& record = records_[owner];
        // A project has its own copies.
        std::erase_if(loaded, [&](const Measurement& each) {
          return std::ranges::count(record.measurements, each) > 0;
        });
        record.measurements.insert(record.measurements.begin(), loaded.begin(), loaded.end());
        record.may_save = true;
        if (volume_.resident() == owner.lock() && !loaded.empty()) show_record();
      },
      reporter());
}

void MeasurementsModel::commit(const QString& action) {
  Record& record = records_[volume_.resident()];
  const std::vector<Measurement> before = std::exchange(record.measurements, measurements());
  if (before == record.measurements) return;
  const int id = workspace_.results().current()->id;
  workspace_.history().record({action, [=, this] { restore(id, before); },
                               [this, id, after = record.measurements] { restore(id, after); },
                               [this, id] { return workspace_.results().row_of(id) >= 0; }});
  save(record);
  Q_EMIT committed();
}

void MeasurementsModel::restore(int result_id, const std::vector<Measurement>& measurements) {
  workspace_.results().set_current(workspace_.results().row_of(result_id));
  if (!volume_) return;
  Record& record = records_[volume_.resident()];
  record.measurements = measurements;
  save(record);
  show_record();
}

QString MeasurementsModel::text_of(const MeasuredRow& row) const {
  return qt_text(reading_text(row.measurement, row.reading, volume_.unit()));
}

void MeasurementsModel::save(const Record& record) {
  if (record.file.empty() || !record.may_save) return;
  saver_.start_next(
      [record](const std::stop_token&) {
        save_measurements(measurements_path_for(record.file), record.measurements);
        return true;
      },
      [](bool) {}, reporter());
}

void MeasurementsModel::read_values() {
  Q_EMIT changed();
  // Reading from disk takes too long to finish for a measurement that has moved on.
  if (!volume_ || volume_.on_disk()) reader_.drop();
  if (!volume_) return;
  reader_.start_next(
      [volume = volume_, wanted = rows()](const std::stop_token& stop) {
        std::vector<MeasuredRow> done;
        for (const MeasuredRow& row : wanted) {
          if (!row.read) done.push_back(measured(volume, row.measurement, stop));
        }
        return done;
      },
      [this, owner = std::weak_ptr(volume_.resident())](const std::vector<MeasuredRow>& done) {
        if (owner.lock() != volume_.resident()) return;
        for (const MeasuredRow& row : done) {
          const auto found = std::ranges::find(rows(), row.measurement, &MeasuredRow::measurement);
          if (found != rows().end()) replace_row(static_cast<int>(found - rows().begin()), row);
        }
        Q_EMIT changed();
      },
      reporter());
}

void MeasurementsModel::add(Measurement measurement) {
  if (!volume_) return;
  std::string kind(shape_names[static_cast<int>(measurement.shape)]);
  kind[0] = QChar(kind[0]).toUpper().toLatin1();
  const std::vector<Measurement> others = measurements();
  int number = 0;
  do {
    measurement.name = kind + ' ' + std::to_string(++number);
  } while (std::ranges::count(others, measurement.name, &Measurement::name) > 0);
  append_row({measurement, dimensions_of(measurement)});
  selected_ = rowCount() - 1;
  read_values();
  commit("Draw " + qt_text(measurement.name));
}

void MeasurementsModel::change(int row, Measurement measurement, bool finished) {
  if (!hasIndex(row, 0)) return;
  const Reading dimensions = dimensions_of(measurement);
  replace_row(row, {std::move(measurement), dimensions});
  read_values();
  if (finished) commit("Change " + qt_text(rows()[row].measurement.name));
}

void MeasurementsModel::set_role(int row, Role role) {
  for (int other = 0; other < rowCount(); ++other) {
    Measurement measurement = rows()[other].measurement;
    if (other != row && (role == Role::none || measurement.role != role)) continue;
    measurement.role = other == row ? role : Role::none;
    change(other, std::move(measurement), false);
  }
  if (hasIndex(row, 0)) commit("Use of " + qt_text(rows()[row].measurement.name));
}

void MeasurementsModel::remove(int row) {
  if (!hasIndex(row, 0)) return;
  const QString name = qt_text(rows()[row].measurement.name);
  erase_row(row);
  selected_ = std::min(row, rowCount() - 1);
  Q_EMIT changed();
  commit("Remove " + name);
}

void MeasurementsModel::select(int row) {
  if (std::exchange(selected_, row) != row) Q_EMIT changed();
}

void MeasurementsModel::export_csv(const std::filesystem::path& file) {
  exporter_.start_next(
      [file, volume = volume_, list = measurements()](const std::stop_token&) {
        export_measurements(file, volume, list);
        return qt_path(file);
      },
      [this](const QString& path) { workspace_.announce(tr("Saved %1").arg(path)); }, reporter());
}

void MeasurementsModel::calibrate(int row, double true_length_mm) {
  calibrator_.start(
      [source = subject(), row, true_length_mm](const std::stop_token& stop) {
        return calibrated(source, calibration_factor(source.measurements.at(row), true_length_mm),
                          stop);
      },
      [this, warnings = workspace_.results().current()->warnings,
       alignment = workspace_.results().current()->inspection.alignment](const QaSubject& copy) {
        records_[copy.volume.resident()] = {.measurements = copy.measurements};
        workspace_.results().add({.name = tr("%1 calibrated").arg(qt_text(copy.name)),
                                  .volume = copy.volume,
                                  .frame = copy.frame,
                                  .recipe = copy.recipe,
                                  .warnings = warnings,
                                  .inspection = {.alignment = alignment}},
                                 "Add");
        QString message = tr("The voxel size is now %1 mm.").arg(copy.volume.grid().spacing.x);
        if (copy.recipe && copy.recipe->options.source_to_axis_mm) {
          message += tr(" For scans in this position, set source to axis to %1 mm.")
                         .arg(*copy.recipe->options.source_to_axis_mm);
        }
        workspace_.announce(message);
      },
      reporter());
}

bool MeasurementsModel::busy() const {
  return reader_.busy() || loader_.busy() || saver_.busy() || exporter_.busy() ||
         calibrator_.busy();
}

Worker::Failed MeasurementsModel::reporter() const {
  return [this](const Failure& failure) { workspace_.report(Activity::save, failure); };
}

Qt::ItemFlags MeasurementsModel::flags(const QModelIndex& index) const {
  return TableModel::flags(index).setFlag(Qt::ItemIsEditable, index.column() == 0);
}

bool MeasurementsModel::setData(const QModelIndex& index, const QVariant& value, int role) {
  const QString name = value.toString().trimmed();
  if (index.column() != 0 || role != Qt::EditRole || name.isEmpty()) return false;
  Measurement measurement = rows().at(index.row()).measurement;
  measurement.name = name.toStdString();
  change(index.row(), std::move(measurement));
  return true;
}

QVariant MeasurementsModel::cell(const MeasuredRow& row, int column, int role) const {
  if (role == Qt::DecorationRole && column == 0) {
    return icon("measure-" + qt_text(shape_names[static_cast<int>(row.measurement.shape)]));
  }
  if (role == Qt::ToolTipRole && column == 1) return plain_tip(text_of(row));
  if (role != Qt::DisplayRole && role != Qt::EditRole) return {};
  return column == 0 ? qt_text(row.measurement.name) : text_of(row);
}

}  // namespace feldspar
