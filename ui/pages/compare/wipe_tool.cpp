#include "ui/pages/compare/wipe_tool.h"

#include <QPainter>
#include <algorithm>

#include "ui/viewer/annotations.h"
#include "ui/viewer/slices/slice_view.h"

namespace feldspar {

WipeTool::WipeTool(SliceView& view, const ViewerModel& other)
    : view_(view), other_(other), picture_(other) {
  connect(&picture_, &SlicePicture::changed, &view, qOverload<>(&QWidget::update));
  connect(&view, &SliceView::resampling, this, &WipeTool::refresh);
  connect(&other, &ViewerModel::data_changed, this, &WipeTool::refresh);
}

void WipeTool::set_active(bool active) {
  active_ = active;
  refresh();
}

void WipeTool::refresh() {
  if (!active_ || other_.data().empty() || view_.model().data().empty()) return picture_.clear();
  picture_.request(view_.raster());
}

void WipeTool::paint(QPainter& painter, const SliceView& view) const {
  if (!active_) return;
  const double x = std::round(share_ * view.width());
  const QRectF right(x, 0, view.width() - x, view.height());
  painter.setClipRect(right);
  painter.fillRect(right, view_background);
  view.paint_picture(painter, picture_);
  painter.setClipping(false);

  painter.setPen(QPen(view_text, 1.5));
  painter.drawLine(QLineF(x, 0, x, view.height()));
  draw_label(painter, {x, 0.25 * view.height()}, {}, "◂ ▸");
  const QString value = picture_.describe(view.point_read_out()).section('\n', 0, 0);
  draw_corner_text(
      painter, view.rect(), Qt::AlignRight | Qt::AlignTop,
      (title_ + '\n' + (picture_.caveat().isEmpty() ? value : picture_.caveat())).trimmed());
}

std::optional<Qt::CursorShape> WipeTool::wants(const SliceView& view, QPointF point) const {
  const bool near = active_ && std::abs(point.x() - share_ * view.width()) < 1.5 * grab_px;
  return near ? std::optional(Qt::SplitHCursor) : std::nullopt;
}

void WipeTool::drag(SliceView& view, QPointF point) {
  share_ = std::clamp(point.x() / view.width(), 0.0, 1.0);
}

}  // namespace feldspar
