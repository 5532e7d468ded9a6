#pragma once

#include "ui/jobs/result.h"
#include "ui/models/table_model.h"

namespace feldspar {

/// The volumes that were made or opened, and which of them is shown.
class ResultsModel : public TableModel<Result> {
  Q_OBJECT

 public:
  ResultsModel() : TableModel({"Result", "Memory"}) {}

  /// Makes it current. A name that is taken gets a number.
  void add(Result result);
  void remove(int row);
  void set_current(int row);
  /// Notes where a volume was exported to, if it is still listed.
  void set_file(const VolumeSource& volume, const std::filesystem::path& file,
                bool rescued = false);

  int current_row() const { return current_; }
  /// Null if there are none.
  const Result* current() const { return current_ < 0 ? nullptr : &rows().at(current_); }

 Q_SIGNALS:
  void current_changed();

 protected:
  QVariant cell(const Result& result, int column, int role) const override;

 private:
  int current_ = -1;
};

}  // namespace feldspar
