#pragma once

#include <QWidget>

#include "ui/kit/qt_forward.h"

namespace feldspar {

/// What the window shows until something is open.
class WelcomePage : public QWidget {
  Q_OBJECT

 public:
  /// Each action becomes a large button.
  explicit WelcomePage(const QList<QAction*>& actions);

  void set_recent(const QStringList& paths);
  /// What this machine will compute on.
  void set_device(const QString& text);

 Q_SIGNALS:
  void recent_chosen(const QString& path);

 private:
  QLabel* recent_heading_;
  QListWidget* recent_;
  QLabel* device_;
};

}  // namespace feldspar
