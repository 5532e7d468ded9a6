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
  /// -1 shows none.
  void set_current(int row);
  /// -1 if it is not listed.
  int row_of(int id) const;
  /// A result whose file has been replaced or removed is in memory alone again.
  void check_files();
  /// Notes where a volume was exported to, if it is still listed.
  void set_file(const VolumeSource& volume, const std::filesystem::path& file,
                bool rescued = false);

  int current_row() const { return current_; }
  /// Null if none is shown.
  const Result* current() const { return current_ < 0 ? nullptr : &rows().at(current_); }

 Q_SIGNALS:
  void current_changed();

 protected:
  QVariant cell(const Result& result, int column, int role) const override;

 private:
  void take_out(int id);
  void put_back(int id);
  std::function<bool()> is_held(int id) const;

  UndoHistory& history_;
  std::vector<Result> removed_;
  int last_id_ = 0;
  int current_ = -1;
};

}  // namespace feldspar
