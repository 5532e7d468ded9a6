#pragma once

#include <QWidget>

#include "ui/kit/qt_forward.h"

namespace feldspar {

class ResultsModel;

/// The list of volumes; a click shows one.
class ResultsPanel : public QWidget {
  Q_OBJECT

 public:
  explicit ResultsPanel(ResultsModel& results);

  /// For the current result.
  void add_menu_action(QAction* action);

  QSize sizeHint() const override { return {260, 110}; }

 Q_SIGNALS:
  void chosen();

 private:
  QTreeView* view_;
};

}  // namespace feldspar
