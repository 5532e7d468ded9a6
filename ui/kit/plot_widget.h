#pragma once

#include <QPolygonF>
#include <QWidget>
#include <optional>
#include <vector>

#include "recon/volume/histogram.h"
#include "ui/kit/theme.h"

namespace feldspar {

struct PlotSeries {
  enum class Style { line, dashes, dots };

  QPolygonF points;  ///< A point that is not finite leaves a gap.
  Tone tone = Tone::accent;
  Style style = Style::line;
  QString name;  ///< Series with a name are listed in a corner.
};

/// Curves on linear axes, in the palette's colours. The value near the pointer is read out.
class PlotWidget : public QWidget {
  Q_OBJECT

 public:
  explicit PlotWidget(QWidget* parent = nullptr);

  /// With their units, such as "Distance (mm)".
  void set_labels(const QString& x, const QString& y);
  /// For views or iterations, which have no fractions.
  void count_along_x() { least_x_step_ = 1; }
  void set_series(std::vector<PlotSeries> series);
  const std::vector<PlotSeries>& series() const { return series_; }
  /// An upright line.
  void set_cursor(std::optional<double> x);
  /// Written while there are no points.
  void set_placeholder(const QString& text);

  QPointF to_widget(QPointF point) const;
  QSize sizeHint() const override { return {320, 170}; }
  QSize minimumSizeHint() const override { return {160, 100}; }

 Q_SIGNALS:
  /// On a click, and while dragging; within the points' range.
  void clicked(double x);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void leaveEvent(QEvent* event) override;

 private:
  QRectF area() const;
  double y_step() const;
  void paint_axes(QPainter& painter) const;
  void paint_series(QPainter& painter, const PlotSeries& series) const;
  void paint_legend(QPainter& painter) const;
  void paint_readout(QPainter& painter) const;

  QString x_label_, y_label_, placeholder_;
  std::vector<PlotSeries> series_;
  bool empty_ = true;
  double least_x_step_ = 0;
  ValueRange x_range_, y_range_;
  std::optional<double> cursor_, pointer_x_;
};

}  // namespace feldspar
