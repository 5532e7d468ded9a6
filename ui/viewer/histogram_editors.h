#pragma once

#include <QWidget>
#include <optional>

#include "recon/volume/histogram.h"

namespace feldspar {

class ViewerModel;

/// The model's histogram on a logarithmic scale, over a strip of colours and an axis of values.
class HistogramCanvas : public QWidget {
 public:
  explicit HistogramCanvas(ViewerModel& model);

  QSize sizeHint() const override { return {220, 112}; }
  double x_of(double value) const;
  double value_at(double x) const;
  QRectF plot() const;

 protected:
  ViewerModel& model() const { return model_; }
  virtual QColor strip_colour(double value) const = 0;
  virtual void paint_marks(QPainter& painter) const = 0;
  void paintEvent(QPaintEvent* event) override;

 private:
  void paint_counts(QPainter& painter) const;
  void paint_axis(QPainter& painter) const;

  ViewerModel& model_;
};

/// Drag either end of the window, or the whole of it. A double click makes it automatic.
class WindowEditor final : public HistogramCanvas {
 public:
  explicit WindowEditor(ViewerModel& model);

 protected:
  QColor strip_colour(double value) const override;
  void paint_marks(QPainter& painter) const override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;

 private:
  enum class Part { low, high, both };
  Part part_at(double x) const;
  double held_x_of(double value) const;

  Part held_ = Part::both;
  double last_x_ = 0;
};

/// The transfer function's points: click to add, drag, double-click to colour, right-click to
/// remove.
class TransferEditor final : public HistogramCanvas {
 public:
  explicit TransferEditor(ViewerModel& model);

  QPointF place_of(double value, double opacity) const;

 protected:
  QColor strip_colour(double value) const override;
  void paint_marks(QPainter& painter) const override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  std::optional<std::size_t> point_at(QPointF place) const;
  void move_selected(QPointF place);
  void remove_selected();
  bool has_selection() const;

  std::optional<std::size_t> selected_;
};

}  // namespace feldspar
