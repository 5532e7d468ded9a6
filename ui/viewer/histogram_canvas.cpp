#include <QMouseEvent>
#include <QPainter>
#include <algorithm>

#include "ui/kit/number_text.h"
#include "ui/kit/theme.h"
#include "ui/viewer/annotations.h"
#include "ui/viewer/histogram_editors.h"
#include "ui/viewer/viewer_model.h"

namespace feldspar {
namespace {

constexpr double margin_px = 6, strip_px = 8;

}  // namespace

HistogramCanvas::HistogramCanvas(ViewerModel& model) : model_(model) {
  setMouseTracking(true);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
  for (const auto signal :
       {&ViewerModel::colours_changed, &ViewerModel::scene_changed, &ViewerModel::data_changed}) {
    connect(&model, signal, this, qOverload<>(&QWidget::update));
  }
}

QRectF HistogramCanvas::plot() const {
  return QRectF(rect()).adjusted(margin_px, margin_px, -margin_px,
                                 -strip_px - fontMetrics().height() - 4);
}

double HistogramCanvas::x_of(double value) const {
  return plot().left() + model_.histogram().range.fraction_of(value) * plot().width();
}

double HistogramCanvas::value_at(double x) const {
  return model_.histogram().range.at((x - plot().left()) / plot().width());
}

void HistogramCanvas::paint_counts(QPainter& painter) const {
  const std::vector<std::int64_t>& counts = model_.histogram().counts;
  const QRectF area = plot();
  const double tallest = std::log1p(std::max<std::int64_t>(1, std::ranges::max(counts)));
  const double bin_px = area.width() / counts.size();
  QPolygonF outline{area.bottomLeft()};
  for (std::size_t bin = 0; bin < counts.size(); ++bin) {
    const double y = area.bottom() - 0.96 * area.height() * std::log1p(counts[bin]) / tallest;
    outline << QPointF(area.left() + bin * bin_px, y)
            << QPointF(area.left() + (bin + 1) * bin_px, y);
  }
  outline << area.bottomRight();
  QColor fill = palette().color(QPalette::Text);
  fill.setAlpha(80);
  painter.setPen(Qt::NoPen);
  painter.setBrush(fill);
  painter.drawPolygon(outline);
}

void HistogramCanvas::paint_axis(QPainter& painter) const {
  const QRectF area = plot();
  QImage strip(qRound(area.width()), 1, QImage::Format_RGB32);
  for (int x = 0; x < strip.width(); ++x) {
    strip.setPixelColor(x, 0, strip_colour(value_at(area.left() + x)));
  }
  painter.drawImage(QRectF(area.left(), area.bottom() + 1, area.width(), strip_px), strip);

  const ValueRange range = model_.histogram().range;
  const double step = round_step_below(range.width() / 2);
  painter.setPen(tone_colour(Tone::muted));
  for (const double tick : ticks_within(range, step)) {
    const QString text = fixed_text(tick, step);
    const double half = 0.5 * fontMetrics().horizontalAdvance(text);
    const double left = std::max(0.0, std::min(x_of(tick) - half, width() - 2 * half));
    painter.drawText(QPointF(left, height() - fontMetrics().descent()), text);
    painter.drawLine(
        QLineF(x_of(tick), area.bottom() + strip_px + 1, x_of(tick), area.bottom() + strip_px + 4));
  }
}

void HistogramCanvas::paintEvent(QPaintEvent*) {
  QPainter painter(this);
  painter.fillRect(plot(), palette().base());
  painter.setPen(palette().color(QPalette::Mid));
  painter.drawRect(plot());
  if (model_.histogram().counts.empty()) return;
  painter.setRenderHint(QPainter::Antialiasing);
  paint_counts(painter);
  paint_axis(painter);
  paint_marks(painter);
}

WindowEditor::WindowEditor(ViewerModel& model) : HistogramCanvas(model) {
  setToolTip(tr("Drag either end of the window, or all of it. Double-click for automatic."));
}

QColor WindowEditor::strip_colour(double value) const {
  return qt_colour(colour_at(model().colour_map(), model().window().fraction_of(value)));
}

/// An end beyond the histogram stays within reach at its edge.
double WindowEditor::held_x_of(double value) const {
  return std::min(std::max(x_of(value), plot().left()), plot().right());
}

void WindowEditor::paint_marks(QPainter& painter) const {
  const double left = held_x_of(model().window().low), right = held_x_of(model().window().high);
  QColor colour = tone_colour(Tone::accent);
  painter.setPen(QPen(colour, 1.5));
  painter.setBrush(colour);
  for (const double x : {left, right}) {
    painter.drawLine(QLineF(x, plot().top(), x, plot().bottom()));
    painter.drawRoundedRect(QRectF(x - 2, plot().center().y() - 8, 4, 16), 2, 2);
  }
  colour.setAlpha(36);
  painter.fillRect(QRectF(left, plot().top(), right - left, plot().height()), colour);
}

WindowEditor::Part WindowEditor::part_at(double x) const {
  const double to_low = std::abs(x - held_x_of(model().window().low));
  const double to_high = std::abs(x - held_x_of(model().window().high));
  if (std::min(to_low, to_high) > grab_px) return Part::both;
  return to_low < to_high ? Part::low : Part::high;
}

void WindowEditor::mousePressEvent(QMouseEvent* event) {
  last_x_ = event->position().x();
  held_ = part_at(last_x_);
}

void WindowEditor::mouseMoveEvent(QMouseEvent* event) {
  const double x = event->position().x();
  if (!(event->buttons() & Qt::LeftButton)) {
    setCursor(part_at(x) == Part::both ? Qt::OpenHandCursor : Qt::SizeHorCursor);
    return;
  }
  ValueRange window = model().window();
  const double shift = value_at(x) - value_at(std::exchange(last_x_, x));
  const double least = value_at(1) - value_at(0);
  if (held_ == Part::low) window.low = std::min(value_at(x), window.high - least);
  if (held_ == Part::high) window.high = std::max(value_at(x), window.low + least);
  if (held_ == Part::both) window = {window.low + shift, window.high + shift};
  model().set_window(window);
}

void WindowEditor::mouseDoubleClickEvent(QMouseEvent*) { model().set_automatic_window(true); }

}  // namespace feldspar
