#pragma once

#include <QWidget>
#include <memory>

#include "recon/diagnostics/report/run_report.h"

class QScrollBar;

namespace feldspar {

/// A lane for each thread and stream, and under them the sensors, as far as there is room. The
/// wheel zooms, dragging pans, and a double click shows the whole run. Lanes that do not fit
/// scroll.
class TimelineView : public QWidget {
 public:
  TimelineView();

  /// The zoom stays while the same run grows.
  void set_report(std::shared_ptr<const RunReport> report);

  double time_at(double x) const;
  /// Of the span or the sensor under the point; empty if there is none.
  QString description_at(QPointF point) const;
  QRectF rectangle_of(const Span& span) const;

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  struct Curve {
    QString name;
    QString unit;
    std::vector<QPointF> points;  ///< Seconds and values.
    double highest = 0;
  };

  static std::vector<Curve> curves_of(const std::vector<Sample>& samples);

  double whole_s() const;
  double shown_s() const { return zoomed_s_.value_or(whole_s()); }
  void look_at(double first_s, double shown_s);
  void zoom(double factor, double x);

  void fit_scroll_bar();
  QRectF plot() const;
  int rows() const;
  QRectF row(int index) const;
  double x_of(double time_s) const;

  void paint_axis(QPainter& painter) const;
  void paint_labels(QPainter& painter) const;
  void paint_spans(QPainter& painter) const;
  void paint_curve(QPainter& painter, const Curve& curve, const QRectF& area) const;

  QScrollBar* scroll_bar_;
  std::shared_ptr<const RunReport> report_;
  std::vector<std::string> lanes_;
  std::vector<Curve> curves_;
  int label_width_ = 0;
  double first_s_ = 0;
  std::optional<double> zoomed_s_;
  double grabbed_s_ = 0;
};

}  // namespace feldspar
