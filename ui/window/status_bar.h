#pragma once

#include <QStatusBar>

#include "ui/kit/qt_forward.h"

namespace feldspar {

class Workspace;
struct Profile;

/// Where a run computed, and if that was the CPU for want of a GPU, why.
QString device_sentence(const Profile& profile);

/// Progress with its stage and time left, the last thing done, and the device in use.
class StatusBar : public QStatusBar {
 public:
  explicit StatusBar(Workspace& workspace);

 private:
  void show_progress(double fraction, const QString& text);
  void show_state();
  void show_device(const Profile& profile);

  Workspace& workspace_;
  QProgressBar* bar_;
  QLabel* text_;
  QLabel* device_;
  QString logged_device_;
  QString last_done_;
};

}  // namespace feldspar
