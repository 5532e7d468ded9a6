#include <QPainter>
#include <cmath>
#include <map>

#include "ui/kit/qt_text.h"
#include "ui/kit/theme.h"
#include "ui/pages/profiler/stage_colour.h"
#include "ui/pages/profiler/timeline_view.h"

namespace feldspar {
namespace {

/// The least of 1, 2 and 5 times a power of ten that is no less than `least`.
double round_step(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least) return factor * power;
  }
  return 10 * power;
}

}  // namespace

void TimelineView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), palette().base());
  painter.setPen(palette().color(QPalette::Mid));
  painter.drawRect(rect().adjusted(0, 0, -1, -1));
  if (lanes_.empty() || plot().width() < 10) {
    painter.setPen(tone_colour(Tone::muted));
    if (report_) painter.drawText(rect(), Qt::AlignCenter, "No timeline");
    return;
  }
  paint_axis(painter);
  painter.setClipRect(plot().adjusted(-label_width_, 0, 0, 0));
  paint_labels(painter);
  painter.setClipRect(plot());
  paint_spans(painter);
  for (auto index = static_cast<int>(lanes_.size()); index < rows(); ++index) {
    paint_curve(painter, curves_[index - lanes_.size()], row(index));
  }
}

void TimelineView::paint_axis(QPainter& painter) const {
  const QRectF area = plot();
  const double step_s = round_step(shown_s() * 80 / area.width());
  const int decimals = std::max(0, -static_cast<int>(std::floor(std::log10(step_s) + 1e-9)));
  for (auto tick = static_cast<qint64>(std::ceil(first_s_ / step_s));
       tick * step_s <= first_s_ + shown_s(); ++tick) {
    const double x = x_of(tick * step_s);
    painter.setPen(palette().color(QPalette::Mid));
    painter.drawLine(QLineF(x, 4, x, row(rows() - 1).bottom()));
    const QString label = QString::number(tick * step_s, 'f', decimals) + " s";
    painter.setPen(tone_colour(Tone::muted));
    if (x + fontMetrics().horizontalAdvance(label) + 6 < width())
      painter.drawText(QPointF(x + 4, area.top() - 6), label);
  }
}

void TimelineView::paint_labels(QPainter& painter) const {
  const auto lanes = static_cast<int>(lanes_.size());
  for (int index = 0; index < rows(); ++index) {
    const QString name = index < lanes ? qt_text(lanes_[index]) : curves_[index - lanes].name;
    painter.setPen(index < lanes ? palette().color(QPalette::Text) : tone_colour(Tone::muted));
    painter.drawText(QRectF(6, row(index).top(), label_width_ - 8, row(index).height()),
                     Qt::AlignVCenter, name);
  }
}

void TimelineView::paint_spans(QPainter& painter) const {
  const QRectF area = plot();
  const double pixel_s = shown_s() / area.width();
  painter.setPen(QColor(0x14171a));
  // A long run has hundreds of spans to a pixel, of which one is enough.
  std::map<std::string_view, double> painted_until_s;
  for (const Span& span : report_->profile.spans) {
    const double end_s = span.start_s + span.duration_s;
    if (end_s < first_s_ || span.start_s > first_s_ + shown_s()) continue;
    const auto [last, is_first] = painted_until_s.try_emplace(span.lane, end_s);
    if (!is_first && std::abs(end_s - last->second) < pixel_s / 2) continue;
    last->second = end_s;
    QRectF box = rectangle_of(span) & area;
    if (box.isNull()) continue;
    if (box.width() > 6) box.adjust(0, 0, -1, 0);
    painter.fillRect(box, stage_colour(span.stage));
    if (box.width() < 24) continue;
    const QString name = qt_text(span.name());
    if (fontMetrics().horizontalAdvance(name) + 6 < box.width())
      painter.drawText(box, Qt::AlignCenter, name);
  }
}

void TimelineView::paint_curve(QPainter& painter, const Curve& curve, const QRectF& area) const {
  QPolygonF outline{QPointF(x_of(curve.points.front().x()), area.bottom())};
  for (const QPointF reading : curve.points) {
    outline << QPointF(x_of(reading.x()),
                       area.bottom() - reading.y() / curve.highest * area.height());
  }
  outline << QPointF(outline.back().x(), area.bottom());
  QColor fill = tone_colour(Tone::accent);
  fill.setAlphaF(0.25F);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(Qt::NoPen);
  painter.setBrush(fill);
  painter.drawPolygon(outline);
  painter.setPen(tone_colour(Tone::muted));
  painter.drawText(area.adjusted(4, 0, 0, 0), Qt::AlignVCenter,
                   QString("up to %1 %2").arg(QString::number(curve.highest, 'f', 0), curve.unit));
}

}  // namespace feldspar
