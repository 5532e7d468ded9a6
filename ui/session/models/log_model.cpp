#include "ui/session/models/log_model.h"

#include "ui/kit/theme.h"

namespace feldspar {

QIcon level_icon(Level level) {
  static const std::array icons{icon("info", Tone::accent), icon("done", Tone::good),
                                icon("warning", Tone::warning), icon("error", Tone::error)};
  return icons.at(static_cast<int>(level));
}

void LogModel::add(Level level, const QString& message) {
  constexpr int most_entries = 10'000;
  if (rowCount() == most_entries) erase_row(0);
  append_row({.time = QDateTime::currentDateTime(), .level = level, .message = message});
}

QString LogModel::text() const {
  QString lines;
  for (const LogEntry& entry : rows()) {
    lines += entry.time.toString(Qt::ISODate) + " " + entry.message + "\n";
  }
  return lines;
}

QVariant LogModel::cell(const LogEntry& entry, int column, int role) const {
  if (column == 0) return role == Qt::DisplayRole ? entry.time.toString("HH:mm:ss") : QVariant();
  if (role == Qt::DecorationRole) return level_icon(entry.level);
  if (role == Qt::ToolTipRole) return plain_tip(entry.message);
  return role == Qt::DisplayRole ? entry.message : QVariant();
}

}  // namespace feldspar
