#pragma once

#include <QWidget>

#include "ui/kit/qt_forward.h"

namespace feldspar {

class SceneView;
class SliceView;

/// A view under a strip with its name, its own controls and a button that enlarges it.
class Pane : public QWidget {
  Q_OBJECT

 public:
  explicit Pane(SliceView* view);
  explicit Pane(SceneView* view);

  void show_enlarged(bool enlarged);

 Q_SIGNALS:
  void enlarge_toggled();

 private:
  Pane(const QString& title, const QColor& colour, QWidget* view);

  QHBoxLayout* controls_;
  QToolButton* enlarge_;
};

/// A slider through the slices that `view` shows, with the position beside it.
QWidget* make_slice_slider(SliceView& view);

}  // namespace feldspar
