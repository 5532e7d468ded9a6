#pragma once

#include <QWidget>
#include <functional>
#include <optional>
#include <vector>

#include "ui/kit/qt_forward.h"
#include "ui/session/models/workspace.h"

namespace feldspar {

struct Notice {
  struct Choice {
    QString button;
    std::function<void()> pressed;
  };

  Level level = Level::info;
  QString message;
  QString remedy;
  /// The notice goes away when this next succeeds.
  std::optional<Activity> about;
  std::vector<Choice> choices;
};

/// Cause and remedy across the top of the window. Unlike a dialog, it lets the user mend the cause.
class Banner : public QWidget {
 public:
  Banner();

  void show_notice(Notice notice);
  const Notice& notice() const { return notice_; }

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  Notice notice_;
  QLabel* message_;
  QLabel* remedy_;
  QHBoxLayout* buttons_;
};

}  // namespace feldspar
