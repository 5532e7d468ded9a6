#include "ui/pages/profiler/timeline_view.h"

#include <QHelpEvent>
#include <QScrollBar>
#include <QToolTip>
#include <algorithm>
#include <cmath>

#include "recon/base/text.h"
#include "recon/diagnostics/report/figures.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme.h"

namespace feldspar {
namespace {

constexpr double closest_s = 20e-6;
constexpr double tallest_row = 30;

QString span_description(const Span& span) {
  std::string text = std::string(span.name()) + ": " + seconds_text(span.duration_s) + ", from " +
                     seconds_text(span.start_s);
  if (span.bytes > 0) text += "\n" + bytes_text(span.bytes);
  return qt_text(text);
}

}  // namespace

TimelineView::TimelineView() : scroll_bar_(new QScrollBar(this)) {
  scroll_bar_->setCursor(Qt::ArrowCursor);
  scroll_bar_->hide();
  connect(scroll_bar_, &QScrollBar::valueChanged, this, qOverload<>(&QWidget::update));
  setFocusPolicy(Qt::ClickFocus);
  setMinimumSize(160, 50);
  setAccessibleName("Timeline");
}

std::vector<TimelineView::Curve> TimelineView::curves_of(const std::vector<Sample>& samples) {
  constexpr double mebibyte = 1 << 20;
  std::vector<Curve> curves{{"GPU clock", "MHz"},
                            {"GPU power", "W"},
                            {"GPU heat", "°C"},
                            {"GPU memory", "MiB"},
                            {"Host memory", "MiB"}};
  for (const Sample& sample : samples) {
    const GpuSensors gpu = sample.gpu.value_or(GpuSensors{});
    const auto used = gpu.used_bytes ? std::optional(*gpu.used_bytes / mebibyte) : std::nullopt;
    const std::vector<std::optional<double>> values{gpu.clock_mhz, gpu.power_w, gpu.temperature_c,
                                                    used, sample.host_bytes / mebibyte};
    for (std::size_t index = 0; index < curves.size(); ++index) {
      if (!values[index]) continue;
      curves[index].points.emplace_back(sample.time_s, *values[index]);
      curves[index].highest = std::max(curves[index].highest, *values[index]);
    }
  }
  std::erase_if(curves,
                [](const Curve& curve) { return curve.points.size() < 2 || curve.highest <= 0; });
  return curves;
}

void TimelineView::set_report(std::shared_ptr<const RunReport> report) {
  const bool keep_zoom =
      zoomed_s_ && report_ && report && report_->recorded_at == report->recorded_at;
  report_ = std::move(report);
  lanes_.clear();
  curves_.clear();
  label_width_ = 0;
  if (report_) {
    for (const Span& span : report_->profile.spans) {
      if (std::ranges::count(lanes_, span.lane) == 0) lanes_.push_back(span.lane);
    }
    curves_ = curves_of(report_->samples);
  }
  const auto make_room = [&](const QString& name) {
    label_width_ = std::clamp(fontMetrics().horizontalAdvance(name) + 14, label_width_, 180);
  };
  for (const std::string& lane : lanes_) make_room(qt_text(lane));
  for (const Curve& curve : curves_) make_room(curve.name);
  fit_scroll_bar();
  look_at(first_s_, keep_zoom ? shown_s() : whole_s());
}

void TimelineView::resizeEvent(QResizeEvent* /*event*/) { fit_scroll_bar(); }

void TimelineView::fit_scroll_bar() {
  const int fitting = std::max(1, static_cast<int>(plot().height() / fontMetrics().height()));
  scroll_bar_->setRange(0, std::max(0, static_cast<int>(lanes_.size()) - fitting));
  scroll_bar_->setPageStep(fitting);
  const int bar_width = scroll_bar_->sizeHint().width();
  scroll_bar_->setGeometry(width() - bar_width, 0, bar_width, height());
  scroll_bar_->setVisible(scroll_bar_->maximum() > 0);
}

double TimelineView::whole_s() const {
  return std::max(closest_s, report_ ? report_->profile.wall_s : 0);
}

void TimelineView::look_at(double first_s, double shown_s) {
  shown_s = std::clamp(shown_s, closest_s, whole_s());
  zoomed_s_ = shown_s < whole_s() ? std::optional(shown_s) : std::nullopt;
  first_s_ = std::clamp(first_s, 0.0, whole_s() - shown_s);
  setCursor(zoomed_s_ ? Qt::OpenHandCursor : Qt::ArrowCursor);
  update();
}

void TimelineView::zoom(double factor, double x) {
  const double fixed_s = time_at(std::max(x, plot().left()));
  factor = std::min(factor, shown_s() / closest_s);
  look_at(fixed_s - (fixed_s - first_s_) / factor, shown_s() / factor);
}

QRectF TimelineView::plot() const {
  const int right_margin = 8 + (scroll_bar_->isHidden() ? 0 : scroll_bar_->width());
  return QRectF(rect()).adjusted(label_width_, fontMetrics().height() + 6, -right_margin, -2);
}

int TimelineView::rows() const {
  const auto fitting = static_cast<int>(plot().height() / (fontMetrics().height() + 4));
  const auto lanes = static_cast<int>(lanes_.size());
  return std::clamp(fitting, lanes, lanes + static_cast<int>(curves_.size()));
}

QRectF TimelineView::row(int index) const {
  const QRectF area = plot();
  const int shown = std::max(1, rows() - scroll_bar_->maximum());
  const double height = std::min(tallest_row, area.height() / shown);
  return {area.left(), area.top() + (index - scroll_bar_->value()) * height + 1, area.width(),
          height - 2};
}

double TimelineView::x_of(double time_s) const {
  return plot().left() + (time_s - first_s_) / shown_s() * plot().width();
}

double TimelineView::time_at(double x) const {
  return first_s_ + (x - plot().left()) / plot().width() * shown_s();
}

QRectF TimelineView::rectangle_of(const Span& span) const {
  QRectF box = row(static_cast<int>(std::ranges::find(lanes_, span.lane) - lanes_.begin()));
  const double left = x_of(span.start_s);
  box.setLeft(left);
  box.setRight(std::max(x_of(span.start_s + span.duration_s), left + 1));
  return box;
}

QString TimelineView::description_at(QPointF point) const {
  if (!report_ || !plot().contains(point)) return {};
  const double time_s = time_at(point.x());
  const double pixel_s = shown_s() / plot().width();
  for (const Span& span : report_->profile.spans) {
    const bool near = time_s >= span.start_s && time_s <= span.start_s + span.duration_s + pixel_s;
    if (near && rectangle_of(span).contains(point)) return span_description(span);
  }
  for (auto index = static_cast<int>(lanes_.size()); index < rows(); ++index) {
    if (!row(index).contains(point)) continue;
    const Curve& curve = curves_[index - lanes_.size()];
    const QPointF nearest = std::ranges::min(
        curve.points, {}, [&](QPointF reading) { return std::abs(reading.x() - time_s); });
    return QString("%1: %2 %3").arg(curve.name, QString::number(nearest.y(), 'f', 0), curve.unit);
  }
  return {};
}

bool TimelineView::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QWidget::event(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  const QString text = description_at(help->pos());
  const QString hint =
      "A gap is waiting. Scroll to zoom, drag to pan, and double-click to see all.";
  QToolTip::showText(help->globalPos(), plain_tip(text.isEmpty() ? hint : text), this);
  return true;
}

void TimelineView::wheelEvent(QWheelEvent* event) {
  zoom(std::pow(1.3, event->angleDelta().y() / 120.0), event->position().x());
  look_at(first_s_ - event->angleDelta().x() / 1200.0 * shown_s(), shown_s());
}

void TimelineView::mousePressEvent(QMouseEvent* event) {
  grabbed_s_ = time_at(event->position().x());
}

void TimelineView::mouseMoveEvent(QMouseEvent* event) {
  look_at(first_s_ + grabbed_s_ - time_at(event->position().x()), shown_s());
}

void TimelineView::mouseDoubleClickEvent(QMouseEvent* /*event*/) { look_at(0, whole_s()); }

void TimelineView::keyPressEvent(QKeyEvent* event) {
  switch (event->key()) {
    case Qt::Key_Plus:
    case Qt::Key_Equal: return zoom(2, plot().center().x());
    case Qt::Key_Minus: return zoom(0.5, plot().center().x());
    case Qt::Key_Left: return look_at(first_s_ - shown_s() / 5, shown_s());
    case Qt::Key_Right: return look_at(first_s_ + shown_s() / 5, shown_s());
    case Qt::Key_Home: return look_at(0, whole_s());
    default: QWidget::keyPressEvent(event);
  }
}

}  // namespace feldspar
