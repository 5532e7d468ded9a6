#include "ui/pages/measure/measure_tool.h"

#include <QPainter>

#include "ui/pages/measure/measurements_model.h"
#include "ui/viewer/annotations.h"
#include "ui/viewer/slices/slice_view.h"

namespace feldspar {
namespace {

constexpr QColor plain_colour{120, 200, 255}, selected_colour{255, 150, 235};
constexpr double least_move_px = 4;

// Measurements are in the volume's frame, and the views in the aligned part's.
Rotation to_volume(const SliceView& view) { return view.model().view().alignment.inverse(); }

Vec3 point_at(const SliceView& view, QPointF place) {
  return to_volume(view)(view.to_world(place));
}

QPointF place_of(const SliceView& view, Vec3 point) {
  return view.to_view(view.model().view().alignment(point));
}

PlaneAxes axes_of(const SliceView& view) { return to_volume(view)(view.model().axes(view.kind())); }

bool is_in_view(const SliceView& view, const Measurement& measurement) {
  const ViewerModel& model = view.model();
  return lies_in(measurement, axes_of(view), to_volume(view)(model.crosshair()),
                 voxel_pitch_mm(model.data().volume.grid(), axes_of(view).normal()));
}

void draw_measurement(QPainter& painter, const SliceView& view, const Measurement& measurement,
                      const QString& text, const QColor& colour, QRegion& labels) {
  if (!draw_outline(painter, view, measurement, colour)) return;
  for (const Vec3 point : measurement.points) draw_handle(painter, place_of(view, point), colour);
  draw_free_label(painter, view.rect(), place_of(view, measurement.points[1]), text, colour,
                  labels);
}

}  // namespace

bool draw_outline(QPainter& painter, const SliceView& view, const Measurement& measurement,
                  const QColor& colour) {
  if (!is_in_view(view, measurement)) return false;
  QPolygonF line;
  for (const Vec3 point : outline_of(measurement)) line << place_of(view, point);
  draw_outline(painter, line, colour);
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
      if (QLineF(place_of(view, measurement.points[index]), point).length() < grab_px) {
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
    const Vec3 start = point_at(view, point);
    draft_ = {.shape = *armed_, .points = {start, start}, .axes = axes_of(view)};
  }
}

void MeasureTool::hover(SliceView& view, QPointF point) {
  if (draft_ && is_in_view(view, *draft_)) draft_->points.back() = point_at(view, point);
}

void MeasureTool::drag(SliceView& view, QPointF point) {
  hover(view, point);
  if (!held_ || held_->row >= model_.rowCount()) return;
  Measurement measurement = model_.rows()[held_->row].measurement;
  if (!is_in_view(view, measurement) || held_->point >= measurement.points.size()) return;
  const Vec3 moved = point_at(view, point) - measurement.points[held_->point];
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
  if (QLineF(place_of(view, points[points.size() - 2]), point).length() < least_move_px) return;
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
