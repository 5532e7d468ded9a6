#pragma once

#include "ui/viewer/slices/slice_picture.h"
#include "ui/viewer/slices/slice_tool.h"

namespace feldspar {

/// Shows a second model's picture to the right of a line that can be dragged across a view.
class WipeTool final : public QObject, public SliceTool {
 public:
  WipeTool(SliceView& view, const ViewerModel& other);

  void set_active(bool active);
  void set_title(const QString& title) { title_ = title; }
  bool busy() const { return picture_.busy(); }

  void paint(QPainter& painter, const SliceView& view) const override;
  std::optional<Qt::CursorShape> wants(const SliceView& view, QPointF point) const override;
  void drag(SliceView& view, QPointF point) override;

 private:
  void refresh();

  SliceView& view_;
  const ViewerModel& other_;
  mutable SlicePicture picture_;
  QString title_;
  double share_ = 0.5;
  bool active_ = false;
};

}  // namespace feldspar
