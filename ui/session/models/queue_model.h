#pragma once

#include "ui/kit/table_model.h"
#include "ui/session/jobs/batch.h"

namespace feldspar {

class UndoHistory;

/// Scans that are reconstructed to files one after another. One that fails does not stop the rest.
class QueueModel : public TableModel<QueueItem> {
  Q_OBJECT

 public:
  QueueModel(Runner& runner, UndoHistory& history);

  const BatchSettings& settings() const { return settings_; }
  /// They hold from the next start on.
  void set_settings(const BatchSettings& settings);

  /// One that was running elsewhere waits.
  void add(QueueItem item);
  /// The running item stays.
  void remove(int row);
  /// Has it wait for a new volume, beside the one that it has.
  void repeat(int row);
  /// Runs all that are not done, so a second start retries the failures. Runner::cancel() pauses,
  /// and so does the loss of the GPU. A scan that was begun goes on from its last slab.
  void start(const Recipe& open_scan);

  bool running() const { return running_ >= 0; }
  int count(QueueItem::State state) const;
  /// Of those that are done.
  int with_warnings() const;

 Q_SIGNALS:
  /// Not sent after a pause.
  void drained();
  void settings_changed();
  /// An item was removed whose output may be partly written.
  void abandoned(const std::filesystem::path& output);

 protected:
  QVariant cell(const QueueItem& item, int column, int role) const override;

 private:
  void set_state(int row, QueueItem::State state, const QString& detail = {});
  void put_in(int row, const QueueItem& item);
  void take_out(int row);
  /// The last one that could be taken out; -1 if there is none.
  int row_of(const std::filesystem::path& scan) const;
  void take_output(const std::filesystem::path& file);
  void run_next();
  void take_result(const Result& result);
  void take_failure(const Failure& failure);

  Runner& runner_;
  UndoHistory& history_;
  BatchSettings settings_;
  BatchSettings started_with_;
  bool gpu_lost_ = false;
  int running_ = -1;
};

}  // namespace feldspar
