#pragma once

#include <QColor>
#include <QObject>

#include "recon/analysis/quality/measurement.h"
#include "ui/viewer/slices/slice_tool.h"

namespace feldspar {

class MeasurementsModel;

/// Draws a measurement's line, if it lies in the view's slice. Returns whether it does.
bool draw_outline(QPainter& painter, const SliceView& view, const Measurement& measurement,
                  const QColor& colour);

/// Shows measurements on slices, moves their points, and draws a new one while it is armed: by
/// dragging, or by a click at each point.
class MeasureTool final : public QObject, public SliceTool {
  Q_OBJECT

 public:
  explicit MeasureTool(MeasurementsModel& model) : model_(model) {}

  std::optional<Shape> armed() const { return armed_; }
  void arm(std::optional<Shape> shape);

  void paint(QPainter& painter, const SliceView& view) const override;
  std::optional<Qt::CursorShape> wants(const SliceView& view, QPointF point) const override;
  void press(SliceView& view, QPointF point) override;
  void drag(SliceView& view, QPointF point) override;
  void release(SliceView& view, QPointF point) override;
  void hover(SliceView& view, QPointF point) override;
  bool key(SliceView& view, int key) override;

 Q_SIGNALS:
  void armed_changed();

 private:
  struct Handle {
    int row = 0;
    std::size_t point = 0;
  };

  bool shows_result(const SliceView& view) const;
  std::optional<Handle> handle_at(const SliceView& view, QPointF point) const;

  MeasurementsModel& model_;
  std::optional<Shape> armed_;
  /// Its last point follows the pointer.
  std::optional<Measurement> draft_;
  std::optional<Handle> held_;
};

}  // namespace feldspar
