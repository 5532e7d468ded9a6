#include "ui/viewer/slices/box_tool.h"

#include <QPainter>
#include <QPainterPath>
#include <algorithm>

#include "ui/viewer/annotations.h"
#include "ui/viewer/slices/slice_view.h"

namespace feldspar {
namespace {

constexpr Qt::Edges all_edges = Qt::LeftEdge | Qt::RightEdge | Qt::TopEdge | Qt::BottomEdge;

QRectF rect_of(const SliceView& view, const Bounds& box) {
  return QRectF(view.to_view(box.low), view.to_view(box.high)).normalized();
}

Qt::Edges edges_at(const QRectF& rect, QPointF point) {
  if (!rect.adjusted(-grab_px, -grab_px, grab_px, grab_px).contains(point)) return {};
  const QPointF offset = point - rect.center();
  Qt::Edges edges;
  if (0.5 * rect.width() - std::abs(offset.x()) < grab_px) {
    edges |= offset.x() < 0 ? Qt::LeftEdge : Qt::RightEdge;
  }
  if (0.5 * rect.height() - std::abs(offset.y()) < grab_px) {
    edges |= offset.y() < 0 ? Qt::TopEdge : Qt::BottomEdge;
  }
  return !edges && offset.manhattanLength() < 1.5 * grab_px ? all_edges : edges;
}

QRectF with_edges_moved(const QRectF& rect, Qt::Edges edges, QPointF by) {
  return rect.adjusted(edges & Qt::LeftEdge ? by.x() : 0, edges & Qt::TopEdge ? by.y() : 0,
                       edges & Qt::RightEdge ? by.x() : 0, edges & Qt::BottomEdge ? by.y() : 0);
}

/// `box` with its outline in this view replaced; inside the volume, and a voxel or more across.
Bounds with_outline(Bounds box, const SliceView& view, const QRectF& outline) {
  const Bounds& limits = view.model().bounds();
  const Vec3 a = limits.clamped(view.to_world(outline.topLeft()));
  const Vec3 b = limits.clamped(view.to_world(outline.bottomRight()));
  const PlaneAxes& axes = view.model().axes(view.kind());
  for (const Vec3 direction : {axes.right, axes.up}) {
    const int axis = nearest_axis(direction);
    const double voxel_mm = voxel_pitch_mm(view.model().data().grid(), direction);
    box.low[axis] = std::min({a[axis], b[axis], limits.high[axis] - voxel_mm});
    box.high[axis] = std::max({a[axis], b[axis], box.low[axis] + voxel_mm});
  }
  return box;
}

}  // namespace

void BoxTool::paint(QPainter& painter, const SliceView& view) const {
  const std::optional<Bounds> box = target_.get();
  if (!box) return;
  if (view.model().oblique()) {
    painter.setPen(QPen(target_.colour, 1, Qt::DashLine));
    for_each_edge([&](int corner, int axis) {
      painter.drawLine(view.to_view(box->corner(corner)),
                       view.to_view(box->corner(corner | 1 << axis)));
    });
    return;
  }
  const QRectF rect = rect_of(view, *box);
  if (target_.redrawable) {
    QPainterPath outside;
    outside.addRect(view.rect());
    outside.addRect(rect);
    painter.fillPath(outside, QColor(0, 0, 0, 110));
  }
  const bool cut = view.depth_mm(box->low) * view.depth_mm(box->high) <= 0;
  painter.setPen(QPen(target_.colour, 1.5, cut ? Qt::SolidLine : Qt::DashLine));
  painter.drawRect(rect);
  for (const QPointF handle :
       {rect.topLeft(), rect.topRight(), rect.bottomLeft(), rect.bottomRight(), rect.center()}) {
    draw_handle(painter, handle, target_.colour);
  }
}

std::optional<Qt::CursorShape> BoxTool::wants(const SliceView& view, QPointF point) const {
  const std::optional<Bounds> box = target_.get();
  if (!box || view.model().oblique()) return std::nullopt;
  const Qt::Edges edges = edges_at(rect_of(view, *box), point);
  if (!edges) {
    const bool draws = target_.redrawable && view.model().mouse_mode() == MouseMode::crosshair;
    return draws ? std::optional(Qt::CrossCursor) : std::nullopt;
  }
  if (edges == all_edges) return Qt::SizeAllCursor;
  if (!(edges & (Qt::TopEdge | Qt::BottomEdge))) return Qt::SizeHorCursor;
  if (!(edges & (Qt::LeftEdge | Qt::RightEdge))) return Qt::SizeVerCursor;
  const bool falling = edges.testFlag(Qt::LeftEdge) == edges.testFlag(Qt::TopEdge);
  return falling ? Qt::SizeFDiagCursor : Qt::SizeBDiagCursor;
}

void BoxTool::press(SliceView& view, QPointF point) {
  at_press_ = *target_.get();
  pressed_ = point;
  held_ = edges_at(rect_of(view, at_press_), point);
  moved_ = false;
}

void BoxTool::drag(SliceView& view, QPointF point) {
  moved_ = moved_ || (point - pressed_).manhattanLength() > 3;
  if (!moved_ || !target_.get()) return;
  const QRectF outline = held_ ? with_edges_moved(rect_of(view, at_press_), held_, point - pressed_)
                               : QRectF(pressed_, point);
  target_.set(with_outline(at_press_, view, outline));
}

void BoxTool::release(SliceView& view, QPointF point) {
  if (!moved_) view.model().set_crosshair(view.to_world(point));
}

}  // namespace feldspar
