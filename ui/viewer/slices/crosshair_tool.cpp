#include "ui/viewer/slices/crosshair_tool.h"

#include <QPainter>

#include "ui/viewer/annotations.h"
#include "ui/viewer/slices/slice_view.h"

namespace feldspar {
namespace {

/// The lines stop short of the point, so that it can be seen.
constexpr double gap_px = 12;

struct Arm {
  SliceKind plane;
  QPointF direction;
};

std::vector<Arm> arms_of(const SliceView& view) {
  std::vector<Arm> arms;
  if (!view.model().crosshair_shown()) return arms;
  const PlaneAxes& axes = view.model().axes(view.kind());
  for (const SliceKind other : slice_kinds) {
    if (other == view.kind()) continue;
    const Vec3 line = cross(axes.normal(), view.model().axes(other).normal());
    const QPointF direction(dot(line, axes.right), -dot(line, axes.up));
    arms.push_back({other, direction});
    arms.push_back({other, -direction});
  }
  return arms;
}

QPointF centre_of(const SliceView& view) { return view.to_view(view.model().crosshair()); }

QPointF handle_of(const SliceView& view, const Arm& arm) {
  return centre_of(view) + 0.36 * std::min(view.width(), view.height()) * arm.direction;
}

double angle_at(const SliceView& view, QPointF point) {
  const QPointF offset = point - centre_of(view);
  return std::atan2(-offset.y(), offset.x());
}

}  // namespace

void CrosshairTool::paint(QPainter& painter, const SliceView& view) const {
  const Sampling& sampling = view.model().sampling();
  const QPointF centre = centre_of(view);
  const double reach_px = centre.manhattanLength() + view.width() + view.height();
  const bool handles = turnable_ && view.model().mouse_mode() == MouseMode::crosshair;
  for (const Arm& arm : arms_of(view)) {
    QColor colour = slice_colour(arm.plane);
    if (handles && view.underMouse()) draw_handle(painter, handle_of(view, arm), colour);
    colour.setAlpha(200);
    const QLineF line(centre + gap_px * arm.direction, centre + reach_px * arm.direction);
    painter.setPen(QPen(colour, 1));
    painter.drawLine(line);
    if (sampling.slab == SlabMode::single) continue;

    const QPointF aside = 0.5 * sampling.thickness_mm / view.plane().pixel_mm *
                          QPointF(arm.direction.y(), -arm.direction.x());
    painter.setPen(QPen(colour, 1, Qt::DotLine));
    painter.drawLine(line.translated(aside));
    painter.drawLine(line.translated(-aside));
  }
}

std::optional<Qt::CursorShape> CrosshairTool::wants(const SliceView& view, QPointF point) const {
  if (!turnable_ || view.model().mouse_mode() != MouseMode::crosshair) return std::nullopt;
  for (const Arm& arm : arms_of(view)) {
    if (QLineF(handle_of(view, arm), point).length() < grab_px) return Qt::PointingHandCursor;
  }
  return std::nullopt;
}

void CrosshairTool::press(SliceView& view, QPointF point) { angle_rad_ = angle_at(view, point); }

void CrosshairTool::drag(SliceView& view, QPointF point) {
  const double before_rad = std::exchange(angle_rad_, angle_at(view, point));
  view.model().turn(view.kind(), angle_rad_ - before_rad);
}

}  // namespace feldspar
