#pragma once

#include <QPointF>
#include <optional>

class QPainter;

namespace feldspar {

class SliceView;

/// Draws over a slice, and may take drags of the left button. Points are the view's own.
class SliceTool {
 public:
  virtual ~SliceTool() = default;

  virtual void paint(QPainter& painter, const SliceView& view) const = 0;
  /// The cursor, if a press at `point` would be this tool's; otherwise empty.
  virtual std::optional<Qt::CursorShape> wants(const SliceView&, QPointF /*point*/) const {
    return std::nullopt;
  }
  virtual void press(SliceView&, QPointF /*point*/) {}
  virtual void drag(SliceView&, QPointF /*point*/) {}
  virtual void release(SliceView&, QPointF /*point*/) {}
  /// The pointer moves with no button down.
  virtual void hover(SliceView&, QPointF /*point*/) {}
  /// True if the key was used.
  virtual bool key(SliceView&, int /*key*/) { return false; }
};

}  // namespace feldspar
