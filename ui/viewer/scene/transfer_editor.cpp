#include <QColorDialog>
#include <QMouseEvent>
#include <QPainter>
#include <algorithm>

#include "ui/kit/theme.h"
#include "ui/viewer/annotations.h"
#include "ui/viewer/histogram_editors.h"
#include "ui/viewer/viewer_model.h"

namespace feldspar {

TransferEditor::TransferEditor(ViewerModel& model) : HistogramCanvas(model) {
  setFocusPolicy(Qt::ClickFocus);
  setContextMenuPolicy(Qt::PreventContextMenu);
  setToolTip(
      tr("Opacity against value. Click to add a point, drag to move it, double-click to "
         "colour it, right-click to remove it."));
}

// Most of what matters in a volume is faint, so heights are the square root of opacity.
QPointF TransferEditor::place_of(double value, double opacity) const {
  return {x_of(value), plot().bottom() - std::sqrt(opacity) * plot().height()};
}

QColor TransferEditor::strip_colour(double value) const {
  return qt_colour(transfer_at(model().scene().transfer, value).colour);
}

void TransferEditor::paint_marks(QPainter& painter) const {
  const TransferFunction& function = model().scene().transfer;
  QPolygonF curve;
  for (int x = 0; x <= plot().width(); ++x) {
    const double value = value_at(plot().left() + x);
    curve << place_of(value, transfer_at(function, value).opacity);
  }
  painter.setPen(QPen(tone_colour(Tone::accent), 1.5));
  painter.drawPolyline(curve);
  for (std::size_t index = 0; index < function.size(); ++index) {
    const TransferPoint& point = function[index];
    painter.setPen(QPen(palette().text(), index == selected_ ? 2 : 1));
    painter.setBrush(qt_colour(point.colour));
    painter.drawEllipse(place_of(point.value, point.opacity), 4.5, 4.5);
  }
}

std::optional<std::size_t> TransferEditor::point_at(QPointF place) const {
  const TransferFunction& function = model().scene().transfer;
  const auto distance = [&](const TransferPoint& point) {
    return QLineF(place, place_of(point.value, point.opacity)).length();
  };
  const auto nearest = std::ranges::min_element(function, {}, distance);
  if (nearest == function.end() || distance(*nearest) > grab_px) return std::nullopt;
  return nearest - function.begin();
}

bool TransferEditor::has_selection() const {
  return selected_ && *selected_ < model().scene().transfer.size();
}

void TransferEditor::move_selected(QPointF place) {
  if (!has_selection()) return;
  SceneStyle scene = model().scene();
  const auto point = scene.transfer.begin() + *selected_;
  const ValueRange range = model().histogram().range;
  const double gap = 1e-3 * range.width();
  const double lowest = point == scene.transfer.begin() ? range.low : point[-1].value + gap;
  const double highest = point + 1 == scene.transfer.end() ? range.high : point[1].value - gap;
  if (lowest <= highest) point->value = std::clamp(value_at(place.x()), lowest, highest);
  const double height = std::clamp((plot().bottom() - place.y()) / plot().height(), 0.0, 1.0);
  point->opacity = height * height;
  model().set_scene(scene);
}

void TransferEditor::remove_selected() {
  SceneStyle scene = model().scene();
  if (!has_selection() || scene.transfer.size() <= 2) return;
  scene.transfer.erase(scene.transfer.begin() + *std::exchange(selected_, std::nullopt));
  model().set_scene(scene);
}

void TransferEditor::mousePressEvent(QMouseEvent* event) {
  const QPointF place = event->position();
  SceneStyle scene = model().scene();
  selected_ = point_at(place);
  if (event->button() == Qt::RightButton) {
    remove_selected();
  } else if (!selected_ && !scene.transfer.empty() && plot().contains(place)) {
    const TransferPoint added = transfer_at(scene.transfer, value_at(place.x()));
    const auto next =
        std::ranges::upper_bound(scene.transfer, added.value, {}, &TransferPoint::value);
    selected_ = next - scene.transfer.begin();
    scene.transfer.insert(next, added);
    model().set_scene(scene);
    move_selected(place);
  }
  update();
}

void TransferEditor::mouseMoveEvent(QMouseEvent* event) {
  if (event->buttons() & Qt::LeftButton) move_selected(event->position());
  setCursor(point_at(event->position()) ? Qt::SizeAllCursor : Qt::CrossCursor);
}

void TransferEditor::mouseDoubleClickEvent(QMouseEvent* event) {
  selected_ = point_at(event->position());
  if (!selected_) return;
  const QColor colour = QColorDialog::getColor(
      qt_colour(model().scene().transfer[*selected_].colour), this, tr("Colour of this point"));
  if (!colour.isValid() || !has_selection()) return;
  SceneStyle scene = model().scene();
  scene.transfer[*selected_].colour = {colour.redF(), colour.greenF(), colour.blueF()};
  model().set_scene(scene);
}

void TransferEditor::keyPressEvent(QKeyEvent* event) {
  if (event->key() != Qt::Key_Delete) return HistogramCanvas::keyPressEvent(event);
  remove_selected();
}

}  // namespace feldspar
