#pragma once

#include <QWidget>

namespace feldspar {

class ResultsModel;

/// The list of volumes; a click shows one.
class ResultsPanel : public QWidget {
  Q_OBJECT

 public:
  explicit ResultsPanel(ResultsModel& results);

  QSize sizeHint() const override { return {260, 110}; }

 Q_SIGNALS:
  void chosen();
};

}  // namespace feldspar
