#pragma once

#include <QColor>
#include <functional>

#include "recon/volume/slicing.h"
#include "ui/viewer/slices/slice_tool.h"

namespace feldspar {

/// A box whose edges, corners and centre can be dragged on straight slices.
class BoxTool final : public SliceTool {
 public:
  struct Target {
    std::function<std::optional<Bounds>()> get;  ///< Empty hides the box.
    std::function<void(const Bounds&)> set;
    QColor colour;
    /// Whether a drag elsewhere draws the box afresh.
    bool redrawable = false;
  };

  explicit BoxTool(Target target) : target_(std::move(target)) {}

  void paint(QPainter& painter, const SliceView& view) const override;
  std::optional<Qt::CursorShape> wants(const SliceView& view, QPointF point) const override;
  void press(SliceView& view, QPointF point) override;
  void drag(SliceView& view, QPointF point) override;
  void release(SliceView& view, QPointF point) override;

 private:
  Target target_;
  Bounds at_press_;
  QPointF pressed_;
  Qt::Edges held_;  ///< All four for the centre, and none for a new box.
  bool moved_ = false;
};

}  // namespace feldspar
