#pragma once

#include <QTimer>
#include <QWidget>
#include <memory>
#include <vector>

#include "ui/viewer/slices/slice_picture.h"
#include "ui/viewer/slices/slice_tool.h"
#include "ui/viewer/viewer_model.h"

namespace feldspar {

/// The plane of one kind through a model's crosshair.
class SliceView : public QWidget {
  Q_OBJECT

 public:
  SliceView(ViewerModel& model, SliceKind kind, QWidget* parent = nullptr);

  ViewerModel& model() const { return model_; }
  SliceKind kind() const { return kind_; }
  void set_kind(SliceKind kind);
  /// Written in the top left corner.
  void set_title(const QString& title);
  /// Written in the middle while there are no data.
  void set_placeholder(const QString& text);
  /// Later tools are drawn on top and asked first.
  void add_tool(std::shared_ptr<SliceTool> tool);

  /// With one pixel for each of the widget's own, which are device-independent.
  Plane plane() const;
  /// The same with the pixels that are sampled.
  Plane raster() const;
  Vec3 to_world(QPointF point) const;
  QPointF to_view(Vec3 point) const;
  /// How far a point lies in front of the plane.
  double depth_mm(Vec3 point) const;

  const Viewport& viewport() const { return viewport_; }
  void set_viewport(const Viewport& viewport);
  void zoom_by(double factor, QPointF about);
  /// Takes that view's zoom, and keeps the crosshair in its place.
  void match_zoom(const SliceView& leader);
  /// Shows the same place at the same scale, whatever space its own data cover.
  void follow(const SliceView& leader);
  /// Marks and reads out a point as if the pointer were there.
  void show_pointer(std::optional<QPointF> point);
  /// Draws a picture of the same plane where it belongs.
  void paint_picture(QPainter& painter, SlicePicture& picture) const;

  /// The one under the pointer or, with the pointer elsewhere, the crosshair.
  Vec3 point_read_out() const;
  /// Its position and value.
  QString readout() const;
  const QString& caveat() const { return picture_.caveat(); }

  bool busy() const { return refresh_.isActive() || picture_.busy(); }

  QSize sizeHint() const override { return {360, 300}; }
  QSize minimumSizeHint() const override { return {120, 90}; }

 Q_SIGNALS:
  void viewport_changed(const feldspar::Viewport& viewport);
  void pointer_moved(std::optional<QPointF> point);
  void resampling();
  void double_clicked();
  /// A click of the right button that dragged nothing.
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
  struct Drag {
    Qt::MouseButton button = Qt::LeftButton;
    MouseMode mode = MouseMode::pan;
    SliceTool* tool = nullptr;
    QPointF start, last;
  };

  void refresh_soon();
  void refresh();

  SliceTool* tool_at(QPointF point) const;
  void drag_to(QPointF point);
  void update_cursor(QPointF point);
  bool has_depth() const;

  ViewerModel& model_;
  SliceKind kind_;
  QString title_, placeholder_;
  Viewport viewport_;
  std::vector<std::shared_ptr<SliceTool>> tools_;
  std::optional<Drag> drag_;
  std::optional<QPointF> pointer_;
  int wheel_remainder_ = 0;
  /// What was last asked of the picture; empty if the data have changed since.
  std::optional<std::pair<Plane, Sampling>> requested_;
  QTimer refresh_;
  mutable SlicePicture picture_;
};

}  // namespace feldspar
