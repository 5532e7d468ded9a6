#pragma once

#include <map>

#include "recon/analysis/quality/report/qa_report.h"
#include "ui/kit/table_model.h"
#include "ui/kit/worker.h"

namespace feldspar {

class Workspace;
struct Result;

struct MeasuredRow {
  Measurement measurement;
  Reading reading;
  bool read = false;  ///< Until then, `reading` has only the dimensions.
  QString problem;    ///< Why the values could not be read.
};

/// The current result's measurements. Each result keeps its own, and once it has a file they are
/// saved beside it and come back when it is opened.
class MeasurementsModel : public TableModel<MeasuredRow> {
  Q_OBJECT

 public:
  explicit MeasurementsModel(Workspace& workspace, QObject* parent = nullptr);

  /// Empty if there is no result.
  const VolumeSource& volume() const { return volume_; }
  std::vector<Measurement> measurements() const;
  /// The current result with its measurements. There must be one.
  QaSubject subject() const;

  /// Of any result. Those beside its file count only once it has been shown.
  std::vector<Measurement> measurements_of(const Result& result) const;
  /// For a result that is about to be added.
  void adopt(const Result& result, std::vector<Measurement> measurements);

  /// Names and selects it.
  void add(Measurement measurement);
  /// While `finished` is false, as during a drag, nothing is saved.
  void change(int row, Measurement measurement, bool finished = true);
  /// No other row keeps the role.
  void set_role(int row, Role role);
  void remove(int row);
  int selected() const { return selected_; }
  void select(int row);
  /// What its label on a slice and its row say.
  QString text_of(const MeasuredRow& row) const;

  void export_csv(const std::filesystem::path& file);
  /// Adds a result in which the row's measurement has this length.
  void calibrate(int row, double true_length_mm);
  bool busy() const;

  Qt::ItemFlags flags(const QModelIndex& index) const override;
  bool setData(const QModelIndex& index, const QVariant& value, int role = Qt::EditRole) override;

 Q_SIGNALS:
  /// Rows, readings or the selection.
  void changed();
  /// The measurements themselves, once an edit is finished or another result's are shown.
  void committed();

 protected:
  QVariant cell(const MeasuredRow& row, int column, int role) const override;

 private:
  struct Record {
    std::vector<Measurement> measurements;
    std::filesystem::path file;
    /// False until the file's own have been read, so that an unreadable file is not replaced.
    bool may_save = true;
  };

  void follow_results();
  void show_current();
  void show_record();
  void load();
  /// `action` is what Undo calls the edit.
  void commit(const QString& action);
  void restore(int result_id, const std::vector<Measurement>& measurements);
  void save(const Record& record);
  void read_values();
  Worker::Failed reporter() const;

  Workspace& workspace_;
  VolumeSource volume_;
  std::map<std::weak_ptr<const Volume>, Record, std::owner_less<>> records_;
  int selected_ = -1;
  Worker reader_, loader_, saver_, exporter_, calibrator_;
};

}  // namespace feldspar
