#pragma once

#include "ui/viewer/slices/slice_tool.h"

namespace feldspar {

/// Draws where the other two planes cut a slice. Dragging a dot on those lines turns the planes.
class CrosshairTool final : public SliceTool {
 public:
  explicit CrosshairTool(bool turnable = true) : turnable_(turnable) {}

  void paint(QPainter& painter, const SliceView& view) const override;
  std::optional<Qt::CursorShape> wants(const SliceView& view, QPointF point) const override;
  void press(SliceView& view, QPointF point) override;
  void drag(SliceView& view, QPointF point) override;

 private:
  bool turnable_;
  double angle_rad_ = 0;
};

}  // namespace feldspar
