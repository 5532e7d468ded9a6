#pragma once

#include "ui/kit/table_model.h"
#include "ui/session/jobs/result.h"

namespace feldspar {

class UndoHistory;

/// The volumes that were made or opened, and which of them is shown.
class ResultsModel : public TableModel<Result> {
  Q_OBJECT

 public:
  explicit ResultsModel(UndoHistory& history)
      : TableModel({"Result", "Memory"}), history_(history) {}

  /// A name that is taken gets a number. `action` is what Undo calls the making of it.
  void add(Result result, const QString& action, bool make_current = true);
  /// It can be brought back until free_removed().
  void remove(int row);
  void free_removed();
  /// For good.
  void clear();
  /// -1 shows none.
  void set_current(int row);
  /// -1 if it is not listed.
  int row_of(int id) const;
  /// A result whose file has been replaced or removed is in memory alone again.
  void check_files();
  /// Notes where a volume was exported to, if it is still listed.
  void set_file(const VolumeSource& volume, const std::filesystem::path& file,
                bool rescued = false);
  /// Changes the current result's inspection. `action` is what Undo calls it; steps of one name
  /// that `merge` are undone together.
  void inspect(const QString& action, const std::function<void(Inspection&)>& change,
               bool merge = false);
  /// Shows one result over another; 0 shows none.
  void set_labels(int id, int labels_id);
  void keep_view(int id, const ViewState& view);

  Qt::ItemFlags flags(const QModelIndex& index) const override;
  bool setData(const QModelIndex& index, const QVariant& value, int role = Qt::EditRole) override;

  int current_row() const { return current_; }
  /// Null if none is shown.
  const Result* current() const { return current_ < 0 ? nullptr : &rows().at(current_); }

 Q_SIGNALS:
  void current_changed();
  /// The name, inspection or labels of a result.
  void edited();

 protected:
  QVariant cell(const Result& result, int column, int role) const override;

 private:
  void edit(int id, const std::function<void(Result&)>& change);
  QString free_name(const QString& wanted) const;
  void take_out(int id);
  void put_back(int id);
  std::function<bool()> is_held(int id) const;

  UndoHistory& history_;
  std::vector<Result> removed_;
  int last_id_ = 0;
  int current_ = -1;
};

}  // namespace feldspar
