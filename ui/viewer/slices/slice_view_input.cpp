#include <QKeyEvent>
#include <QMouseEvent>
#include <QWheelEvent>
#include <algorithm>

#include "ui/viewer/slices/slice_view.h"

namespace feldspar {
namespace {

constexpr double zoom_step = 1.25;
constexpr int wheel_notch = 120;
constexpr int page_slices = 10;
constexpr double drag_px_per_doubling = 150;

Qt::CursorShape cursor_for(MouseMode mode) {
  constexpr std::array shapes{Qt::CrossCursor, Qt::OpenHandCursor, Qt::SizeVerCursor,
                              Qt::SizeAllCursor};
  return shapes[static_cast<int>(mode)];
}

/// Right widens the window and down raises the level, as on other consoles.
ValueRange dragged(ValueRange window, QPointF moved) {
  const double level = window.at(0.5 + 0.5 * moved.y() / drag_px_per_doubling);
  const double half = 0.5 * window.width() * std::exp2(moved.x() / drag_px_per_doubling);
  return {level - half, level + half};
}

}  // namespace

SliceTool* SliceView::tool_at(QPointF point) const {
  const auto found = std::find_if(tools_.rbegin(), tools_.rend(),
                                  [&](const auto& tool) { return tool->wants(*this, point); });
  return found == tools_.rend() ? nullptr : found->get();
}

void SliceView::update_cursor(QPointF point) {
  const SliceTool* tool = tool_at(point);
  setCursor(tool ? *tool->wants(*this, point) : cursor_for(model_.mouse_mode()));
}

void SliceView::mousePressEvent(QMouseEvent* event) {
  if (model_.data().empty() || drag_) return;
  const QPointF point = event->position();
  Drag drag{.button = event->button(), .start = point, .last = point};
  if (drag.button == Qt::RightButton) {
    drag.mode = MouseMode::window;
  } else if (drag.button == Qt::LeftButton && !(event->modifiers() & Qt::ShiftModifier)) {
    drag.mode = model_.mouse_mode();
    drag.tool = tool_at(point);
  }
  drag_ = drag;
  pointer_ = point;
  if (drag.tool) {
    drag.tool->press(*this, point);
  } else if (drag.mode == MouseMode::crosshair) {
    drag_to(point);
  }
  update();
}

void SliceView::drag_to(QPointF point) {
  const bool still = drag_->last == drag_->start && QLineF(drag_->start, point).length() < click_px;
  if (still && drag_->button == Qt::RightButton) return;
  const QPointF last = std::exchange(drag_->last, point);
  if (drag_->tool) return drag_->tool->drag(*this, point);
  switch (drag_->mode) {
    case MouseMode::crosshair: return model_.set_crosshair(to_world(point));
    case MouseMode::pan:
      return set_viewport({viewport_.zoom, viewport_.pan_mm + to_world(last) - to_world(point)});
    case MouseMode::zoom:
      return zoom_by(std::exp2((last - point).y() / drag_px_per_doubling), drag_->start);
    case MouseMode::window: return model_.set_window(dragged(model_.window(), point - last));
  }
}

void SliceView::mouseMoveEvent(QMouseEvent* event) {
  if (model_.data().empty()) return;
  pointer_ = event->position();
  Q_EMIT pointer_moved(pointer_);
  if (drag_) {
    drag_to(*pointer_);
  } else {
    for (const auto& tool : tools_) tool->hover(*this, *pointer_);
    update_cursor(*pointer_);
  }
  update();
}

void SliceView::mouseReleaseEvent(QMouseEvent* event) {
  if (!drag_ || event->button() != drag_->button) return;
  const Drag drag = *std::exchange(drag_, std::nullopt);
  if (drag.tool && !model_.data().empty()) drag.tool->release(*this, event->position());
  if (drag.button == Qt::RightButton && drag.last == drag.start)
    Q_EMIT menu_wanted(event->globalPosition().toPoint());
  update();
}

void SliceView::mouseDoubleClickEvent(QMouseEvent* event) {
  if (event->button() != Qt::LeftButton || tool_at(event->position())) {
    mousePressEvent(event);
  } else {
    Q_EMIT double_clicked();
  }
}

void SliceView::wheelEvent(QWheelEvent* event) {
  const int turned = event->angleDelta().y();
  if (event->modifiers() & Qt::ControlModifier || !has_depth()) {
    zoom_by(std::pow(zoom_step, 1.0 * turned / wheel_notch), event->position());
    return;
  }
  // Touchpads send fractions of a notch.
  wheel_remainder_ += turned;
  model_.step(kind_, wheel_remainder_ / wheel_notch);
  wheel_remainder_ %= wheel_notch;
}

void SliceView::keyPressEvent(QKeyEvent* event) {
  const int key = event->key();
  if (std::ranges::any_of(tools_, [&](const auto& tool) { return tool->key(*this, key); })) return;

  const QPointF about = pointer_.value_or(QRectF(rect()).center());
  const bool up = key == Qt::Key_Up || key == Qt::Key_PageUp;
  const bool down = key == Qt::Key_Down || key == Qt::Key_PageDown;
  if ((up || down) && has_depth()) {
    const int slices = key == Qt::Key_Up || key == Qt::Key_Down ? 1 : page_slices;
    model_.step(kind_, up ? slices : -slices);
  } else if (key == Qt::Key_Home && has_depth()) {
    model_.centre_crosshair();
  } else if (key == Qt::Key_Plus || key == Qt::Key_Equal) {
    zoom_by(zoom_step, about);
  } else if (key == Qt::Key_Minus) {
    zoom_by(1 / zoom_step, about);
  } else if (key == Qt::Key_F) {
    set_viewport({});
  } else if (key == Qt::Key_A) {
    model_.set_automatic_window(true);
  } else {
    QWidget::keyPressEvent(event);
  }
}

}  // namespace feldspar
