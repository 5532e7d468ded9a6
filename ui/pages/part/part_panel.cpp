#include "ui/pages/part/part_panel.h"

#include <QLabel>
#include <QSlider>
#include <QToolButton>

#include "ui/kit/layouts.h"
#include "ui/kit/panel_parts.h"
#include "ui/kit/theme.h"
#include "ui/kit/widgets.h"
#include "ui/pages/part/point_picker.h"
#include "ui/session/models/workspace.h"
#include "ui/viewer/slices/slice_view.h"
#include "ui/viewer/volume_viewer.h"

namespace feldspar {
namespace {

constexpr int steps_per_degree = 2;
constexpr std::size_t plane_points = 3, line_points = 2;

QToolButton* wide_button(QAction* action) {
  QToolButton* button = action_button(action);
  button->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
  return button;
}

}  // namespace

PartPanel::PartPanel(Workspace& workspace, VolumeViewer& viewer)
    : workspace_(workspace),
      viewer_(viewer),
      picker_(std::make_shared<PointPicker>([this] { take_points(); })),
      hint_(named(wrapping(muted_label()), "part hint")) {
  auto* content = new QWidget;
  QFormLayout& form = *panel_form(content);
  add_angle_rows(form);
  add_picking_rows(form);
  reconstruct_ =
      make_action(this, "reconstruct aligned", "play", "Reconstruct Aligned",
                  plain_tip("New voxels along the part's axes, straight from the "
                            "projections and so with no loss. The scan must be open."),
                  [this] { workspace_.reconstruct_aligned(*workspace_.results().current()); });
  form.addRow(section_heading("Use it"));
  form.addRow(wide_button(reconstruct_));
  form.addRow(wide_button(make_action(
      this, "export aligned", "export", "Export Resampled…",
      plain_tip("Interpolates this volume along the part's axes, which blurs it a little."),
      [this] { Q_EMIT export_wanted(); })));
  fill_scrolling(*this, content);

  for (const SliceKind kind : slice_kinds) viewer.slice_view(kind).add_tool(picker_);
  const ResultsModel* results = &workspace.results();
  connect(results, &ResultsModel::current_changed, this, [this] { picker_->arm(0); });
  connect(results, &ResultsModel::edited, this, &PartPanel::show_result);
  connect(&workspace, &Workspace::state_changed, this, &PartPanel::show_result);
  connect(&viewer.model(), &ViewerModel::planes_changed, this, &PartPanel::show_result);
  picker_->arm(0);
}

void PartPanel::add_angle_rows(QFormLayout& form) {
  form.addRow(section_heading("Turn the part"));
  for (int axis = 0; axis < 3; ++axis) {
    const QString name(QChar('x' + axis));
    const QString tip = "The part is turned about X first, then Y, then Z";
    numbers_[axis] = new NumberBox("about-" + name, tip,
                                   [this, axis](double angle_deg) { set_angle(axis, angle_deg); });
    numbers_[axis]->setRange(-360, 360);
    QSlider* slider = sliders_[axis] =
        named(new QSlider(Qt::Horizontal), "about-" + name + "-slider", tip);
    slider->setRange(-180 * steps_per_degree, 180 * steps_per_degree);
    connect(slider, &QSlider::valueChanged, this,
            [this, axis](int steps) { set_angle(axis, 1.0 * steps / steps_per_degree); });
    form.addRow(name.toUpper(), hbox(nullptr, {{slider, 3}, {numbers_[axis], 2}}));
  }
  reset_ =
      make_action(this, "reset alignment", "undo", "Reset", "Back to the scanner's axes", [this] {
        workspace_.results().inspect("Reset the alignment",
                                     [](Inspection& inspection) { inspection.alignment = {}; });
      });
  form.addRow(wide_button(reset_));
}

void PartPanel::add_picking_rows(QFormLayout& form) {
  use_planes_ = make_action(
      this, "use planes", "view-straighten", "Use the Oblique Planes",
      plain_tip("Turn the planes by the dots on the crosshair's lines, and then make "
                "them the part's axes."),
      [this] {
        const ViewerModel& model = viewer_.model();
        // A plane keeps its own axes while the other two are turned within it.
        const PlaneAxes dragged{model.axes(SliceKind::sagittal).normal(),
                                -model.axes(SliceKind::coronal).normal()};
        turn("Alignment to the planes",
             Rotation::between(dragged, slice_axes(SliceKind::axial, model.data().frame)));
      });
  form.addRow(section_heading("Or pick its features"));
  form.addRow(
      hbox(nullptr, {wide_button(make_action(this, "pick plane", "measure-rectangle", "Plane",
                                             "Three points on a face that is to lie flat",
                                             [this] { pick(plane_points); })),
                     wide_button(make_action(this, "pick line", "measure-distance", "Line",
                                             "Two points on an edge that is to run along X",
                                             [this] { pick(line_points); }))}));
  form.addRow(hint_);
  form.addRow(wide_button(use_planes_));
}

void PartPanel::set_angle(int axis, double angle_deg) {
  angles_deg_[axis] = angle_deg;
  workspace_.results().inspect(
      "Angles",
      [this](Inspection& inspection) { inspection.alignment = Rotation::by_angles(angles_deg_); },
      true);
  Q_EMIT viewer_wanted();
}

void PartPanel::turn(const QString& action, const Rotation& further) {
  workspace_.results().inspect(action, [&](Inspection& inspection) {
    inspection.alignment = further.after(inspection.alignment);
  });
}

void PartPanel::pick(std::size_t points) {
  Q_EMIT viewer_wanted();
  viewer_.slice_view(SliceKind::axial).setFocus();
  picker_->arm(points);
}

void PartPanel::take_points() {
  for (const SliceKind kind : slice_kinds) viewer_.slice_view(kind).update();
  show_result();
  const std::vector<Vec3> points = picker_->points();
  const bool plane = picker_->wanted() == plane_points;
  if (picker_->wanted() == 0)
    return hint_->setText("A plane becomes the axial slice's. A line then runs along X.");
  if (points.size() < picker_->wanted()) {
    return hint_->setText(QString("Click point %1 of %2 on the %3, in any slice. The wheel changes "
                                  "slice, and Esc cancels.")
                              .arg(points.size() + 1)
                              .arg(picker_->wanted())
                              .arg(plane ? "face" : "edge"));
  }
  const PlaneAxes level = slice_axes(SliceKind::axial, viewer_.model().data().frame);
  const std::optional<Rotation> further = plane
                                              ? levelling({points[0], points[1], points[2]}, level)
                                              : heading(points[0], points[1], level);
  picker_->arm(0);
  if (!further) {
    return hint_->setText(
        plane ? "Those points lie in a line. Pick three that are far apart, in two slices."
              : "That line stands across the axial slice. Pick one that runs along it.");
  }
  // So that the slices show what was picked.
  Vec3 middle;
  for (const Vec3 point : points) middle = middle + point / points.size();
  turn(plane ? "Alignment to a plane" : "Alignment to a line", *further);
  viewer_.model().set_crosshair((*further)(middle));
}

void PartPanel::show_result() {
  const Result* result = workspace_.results().current();
  setEnabled(result != nullptr && result->volume == viewer_.model().data().volume);
  const Rotation alignment = result != nullptr ? result->inspection.alignment : Rotation{};
  if (Rotation::by_angles(angles_deg_) != alignment) angles_deg_ = alignment.angles_deg();
  for (int axis = 0; axis < 3; ++axis) {
    // Adding zero takes the sign off a negative one.
    numbers_[axis]->show_value(std::round(100 * angles_deg_[axis]) / 100 + 0.0, 25, "°");
    const QSignalBlocker blocker(sliders_[axis]);
    sliders_[axis]->setValue(qRound(steps_per_degree * std::remainder(angles_deg_[axis], 360)));
  }
  reset_->setEnabled(alignment != Rotation{});
  use_planes_->setEnabled(viewer_.model().oblique());
  reconstruct_->setEnabled(result != nullptr && result->is_of(workspace_.scan().recipe().scan) &&
                           !workspace_.runner().busy());
}

}  // namespace feldspar
