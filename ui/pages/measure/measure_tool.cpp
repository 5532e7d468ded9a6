#include "ui/pages/measure/measure_tool.h"

#include <QPainter>

#include "ui/pages/measure/measurements_model.h"
#include "ui/viewer/annotations.h"
#include "ui/viewer/slices/slice_view.h"

namespace feldspar {
namespace {

constexpr QColor plain_colour{120, 200, 255}, selected_colour{255, 150, 235};
constexpr double least_move_px = 4;

bool is_in_view(const SliceView& view, const Measurement& measurement) {
  const ViewerModel& model = view.model();
  const PlaneAxes& axes = model.axes(view.kind());
  return lies_in(measurement, axes, model.crosshair(),
                 voxel_pitch_mm(model.data().grid(), axes.normal()));
}

void draw_measurement(QPainter& painter, const SliceView& view, const Measurement& measurement,
                      const QString& text, const QColor& colour, QRegion& labels) {
  if (!draw_outline(painter, view, measurement, colour)) return;
  for (const Vec3 point : measurement.points) draw_handle(painter, view.to_view(point), colour);
  const QPointF anchor = view.to_view(measurement.points[1]);
  // A region's values go under its size, and the label stays within the view and off the others.
  const QString lines = QString(text).replace(", ", "\n");
  QRect box(anchor.toPoint() + QPoint(8, 6), painter.fontMetrics().size(0, lines) + QSize(8, 3));
  box.moveLeft(std::max(0, std::min(box.left(), view.width() - box.width())));
  // The bottom of the view has the voxel's value and the scale bar.
  const int lowest = view.height() - 3 * painter.fontMetrics().height();
  while (labels.intersects(box)) box.translate(0, 2);
  if (box.bottom() > lowest) box.moveBottom(lowest);
  while (labels.intersects(box)) box.translate(0, -2);
  labels += box;
  draw_label(painter, box.topLeft(), Qt::AlignTop | Qt::AlignLeft, lines, colour);
}

}  // namespace

bool draw_outline(QPainter& painter, const SliceView& view, const Measurement& measurement,
                  const QColor& colour) {
  if (!is_in_view(view, measurement)) return false;
  QPolygonF line;
  for (const Vec3 point : outline_of(measurement)) line << view.to_view(point);
  for (const QPen& pen : {QPen(QColor(0, 0, 0, 110), 3), QPen(colour, 1.4)}) {
    painter.setPen(pen);
    painter.drawPolyline(line);
  }
  return true;
}

void MeasureTool::arm(std::optional<Shape> shape) {
  armed_ = shape;
  draft_.reset();
  Q_EMIT armed_changed();
}

/// The viewer also shows overviews and volumes in the making, which have no measurements.
bool MeasureTool::shows_result(const SliceView& view) const {
  return model_.volume() && view.model().data().volume == model_.volume();
}

void MeasureTool::paint(QPainter& painter, const SliceView& view) const {
  if (!shows_result(view)) return;
  QRegion labels;
  for (int row = 0; const MeasuredRow& each : model_.rows()) {
    draw_measurement(painter, view, each.measurement, model_.text_of(each),
                     row++ == model_.selected() ? selected_colour : plain_colour, labels);
  }
  if (!draft_) return;
  const bool whole = draft_->points.size() == point_count(draft_->shape);
  draw_measurement(painter, view, *draft_,
                   whole ? model_.text_of({*draft_, dimensions_of(*draft_)}) : QString(),
                   selected_colour, labels);
}

std::optional<MeasureTool::Handle> MeasureTool::handle_at(const SliceView& view,
                                                          QPointF point) const {
  for (int row = model_.rowCount() - 1; row >= 0; --row) {
    const Measurement& measurement = model_.rows()[row].measurement;
    if (!is_in_view(view, measurement)) continue;
    for (std::size_t index = measurement.points.size(); index-- > 0;) {
      if (QLineF(view.to_view(measurement.points[index]), point).length() < grab_px) {
        return Handle{row, index};
      }
    }
  }
  return std::nullopt;
}

std::optional<Qt::CursorShape> MeasureTool::wants(const SliceView& view, QPointF point) const {
  if (!shows_result(view)) return std::nullopt;
  if (armed_) return Qt::CrossCursor;
  return handle_at(view, point) ? std::optional(Qt::SizeAllCursor) : std::nullopt;
}

void MeasureTool::press(SliceView& view, QPointF point) {
  if (!armed_) {
    held_ = handle_at(view, point);
    model_.select(held_->row);
  } else if (!draft_ || !is_in_view(view, *draft_)) {
    const Vec3 start = view.to_world(point);
    draft_ = {.shape = *armed_, .points = {start, start}, .axes = view.model().axes(view.kind())};
  }
}

void MeasureTool::hover(SliceView& view, QPointF point) {
  if (draft_ && is_in_view(view, *draft_)) draft_->points.back() = view.to_world(point);
}

void MeasureTool::drag(SliceView& view, QPointF point) {
  hover(view, point);
  if (!held_ || held_->row >= model_.rowCount()) return;
  Measurement measurement = model_.rows()[held_->row].measurement;
  if (!is_in_view(view, measurement) || held_->point >= measurement.points.size()) return;
  const Vec3 moved = view.to_world(point) - measurement.points[held_->point];
  // A circle's centre, like a rectangle's first corner, carries the whole region along.
  const bool whole = is_region(measurement.shape) && held_->point == 0;
  for (std::size_t index = 0; index < measurement.points.size(); ++index) {
    if (whole || index == held_->point)
      measurement.points[index] = measurement.points[index] + moved;
  }
  model_.change(held_->row, std::move(measurement), false);
}

void MeasureTool::release(SliceView& view, QPointF point) {
  if (const auto held = std::exchange(held_, std::nullopt); held && held->row < model_.rowCount()) {
    model_.change(held->row, model_.rows()[held->row].measurement);
  }
  if (!draft_) return;
  hover(view, point);
  std::vector<Vec3>& points = draft_->points;
  if (QLineF(view.to_view(points[points.size() - 2]), point).length() < least_move_px) return;
  if (points.size() < point_count(draft_->shape)) return points.push_back(points.back());
  model_.add(*draft_);
  arm(std::nullopt);
}

bool MeasureTool::key(SliceView& view, int key) {
  if (key == Qt::Key_Escape && armed_) {
    arm(std::nullopt);
    return true;
  }
  const int row = model_.selected();
  if (key != Qt::Key_Delete || row < 0 || !shows_result(view)) return false;
  if (is_in_view(view, model_.rows()[row].measurement)) model_.remove(row);
  return true;
}

}  // namespace feldspar
