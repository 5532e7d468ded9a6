#pragma once

#include <QDateTime>

#include "ui/kit/table_model.h"

namespace feldspar {

enum class Level { info, done, warning, error };

QIcon level_icon(Level level);

struct LogEntry {
  QDateTime time;
  Level level = Level::info;
  QString message;
};

/// What happened since the window opened; of a window that stays open for weeks, the latest part.
class LogModel : public TableModel<LogEntry> {
 public:
  LogModel() : TableModel({"Time", "Message"}) {}

  void add(Level level, const QString& message);
  /// All of it, a line an entry.
  QString text() const;

 protected:
  QVariant cell(const LogEntry& entry, int column, int role) const override;
};

}  // namespace feldspar
