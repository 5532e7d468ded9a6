#pragma once

#include <QWidget>

#include "recon/volume/slice_axes.h"
#include "ui/viewer/scene/scene_picture.h"

namespace feldspar {

/// The 3D view: drag to turn, Shift or the middle button to pan, the wheel or the right button to
/// zoom. Without OpenGL it says why it is empty.
class SceneView : public QWidget {
  Q_OBJECT

 public:
  explicit SceneView(ViewerModel& model, QWidget* parent = nullptr);

  /// Looks at the volume as that slice does or, for none, from above a corner.
  void look_along(std::optional<SliceKind> kind);
  ScenePicture& picture() { return picture_; }
  /// Why no volume is drawn; empty if one is.
  QString message() const;
  bool busy() const { return refresh_.isActive() || picture_.busy(); }

  QSize sizeHint() const override { return {360, 300}; }
  QSize minimumSizeHint() const override { return {120, 90}; }

 Q_SIGNALS:
  void double_clicked();
  void menu_wanted(QPoint on_screen);

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  void refresh_soon();
  /// The model's, with the field that the picture was fitted to.
  Camera camera() const;
  void zoom_by(double factor);
  QPointF to_view(Vec3 point) const;
  void paint_boxes(QPainter& painter, bool front) const;

  ViewerModel& model_;
  QPointF pointer_, pressed_;
  bool dragged_ = false;
  QTimer refresh_;
  ScenePicture picture_;
};

}  // namespace feldspar
