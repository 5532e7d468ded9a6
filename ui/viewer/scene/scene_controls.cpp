#include "ui/viewer/scene/scene_controls.h"

#include <QCheckBox>
#include <QSlider>

#include "ui/kit/layouts.h"
#include "ui/kit/panel_parts.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/widgets.h"
#include "ui/viewer/histogram_editors.h"
#include "ui/viewer/viewer_model.h"

namespace feldspar {
namespace {

constexpr int slider_steps = 500;

template <typename Value>
void change(ViewerModel& model, Value SceneStyle::* member, const Value& value) {
  SceneStyle scene = model.scene();
  scene.*member = value;
  model.set_scene(scene);
}

/// Calls `show` now and whenever the scene's style changes.
void follow(QFormLayout& form, const ViewerModel& model, const std::function<void()>& show) {
  QObject::connect(&model, &ViewerModel::scene_changed, &form, show);
  show();
}

void add_volume_rows(QFormLayout& form, ViewerModel& model) {
  QComboBox* preset = choice_box("preset", {}, QObject::tr("Fitted to this volume's histogram"),
                                 [&model](int index) { model.set_preset(presets[index]); });
  for (const Preset each : presets) preset->addItem(qt_text(preset_name(each)));
  preset->setPlaceholderText(QObject::tr("Edited"));
  auto* editor = new TransferEditor(model);
  editor->setObjectName("transfer-editor");
  QCheckBox* shaded =
      check_box("shaded", QObject::tr("Shading"), QObject::tr("Light surfaces from the viewer"),
                [&model](bool on) { change(model, &SceneStyle::shaded, on); });
  form.addRow(QObject::tr("Preset"), preset);
  form.addRow(editor);
  form.addRow(QString(), shaded);

  follow(form, model, [=, &form, &model] {
    preset->setCurrentIndex(model.preset() ? static_cast<int>(*model.preset()) : -1);
    shaded->setChecked(model.scene().shaded);
    for (QWidget* row : std::array<QWidget*, 3>{preset, editor, shaded}) {
      form.setRowVisible(row, model.scene().mode == RenderMode::translucent);
    }
  });
}

void add_surface_rows(QFormLayout& form, ViewerModel& model) {
  const auto set = [&model](double value) { change(model, &SceneStyle::surface_value, value); };
  auto* number = new NumberBox(
      "iso-value",
      QObject::tr("Where material begins: for the solid, its cut faces, the tint and STL"), set);
  auto* slider = new QSlider(Qt::Horizontal);
  slider->setToolTip(number->toolTip());
  slider->setRange(0, slider_steps);
  QObject::connect(slider, &QSlider::valueChanged, &model, [&model, set](int step) {
    set(model.histogram().range.at(1.0 * step / slider_steps));
  });
  form.addRow(QObject::tr("Surface at"), number);
  form.addRow(QString(), slider);
  QCheckBox* occlusion =
      check_box("occlusion", QObject::tr("Soft shadows"),
                QObject::tr("Darken hollows and corners (ambient occlusion)"),
                [&model](bool on) { change(model, &SceneStyle::occlusion, on); });
  form.addRow(QString(), occlusion);

  follow(form, model, [=, &form, &model] {
    const ValueRange range = model.histogram().range;
    const double value = model.scene().surface_value;
    number->show_value(value, range.width(), model.data().unit());
    const QSignalBlocker blocker(slider);
    slider->setValue(qRound(slider_steps * std::clamp(range.fraction_of(value), 0.0, 1.0)));
    occlusion->setChecked(model.scene().occlusion);
    form.setRowVisible(occlusion, model.scene().mode == RenderMode::solid);
  });
}

void add_clip_row(QFormLayout& form, ViewerModel& model, int axis) {
  const QString name(QChar('x' + axis));
  const auto face_box = [&](Vec3 Bounds::* face, const QString& side) {
    const QString tip = QObject::tr("You can also drag the blue box on the slices");
    return new NumberBox("clip-" + name + side, tip, [&model, face, axis](double value_mm) {
      std::optional<Bounds> box = model.scene().clip;
      if (!box) return;
      ((*box).*face)[axis] = value_mm;
      if (box->size()[axis] > 0) return change(model, &SceneStyle::clip, box);
      // Faces cannot cross; this puts the number back.
      Q_EMIT model.scene_changed();
    });
  };
  NumberBox* low = face_box(&Bounds::low, "-low");
  NumberBox* high = face_box(&Bounds::high, "-high");
  auto* row = hbox(nullptr, {{low, 1}, {high, 1}});
  form.addRow(QObject::tr("%1 (mm)").arg(name), row);

  follow(form, model, [=, &form, &model] {
    const std::optional<Bounds>& box = model.scene().clip;
    form.setRowVisible(row, box.has_value());
    if (!box) return;
    low->show_value(box->low[axis], model.bounds().size()[axis], {});
    high->show_value(box->high[axis], model.bounds().size()[axis], {});
  });
}

/// Turn is about the rotation axis, from the front; lean is up toward it.
Vec3 normal_at(Frame frame, double turn_deg, double lean_deg) {
  const Vec3 leaning = rotated({0, -1, 0}, {1, 0, 0}, -radians(lean_deg));
  return from_scanner_frame(frame, rotated(leaning, {0, 0, 1}, radians(turn_deg)));
}

std::array<double, 2> angles_of(Frame frame, Vec3 normal) {
  const Vec3 upright = to_scanner_frame(frame, normal);
  return {degrees(std::atan2(upright.x, -upright.y)),
          degrees(std::asin(std::clamp(upright.z, -1.0, 1.0)))};
}

void add_free_cut_rows(QFormLayout& form, ViewerModel& model) {
  std::array<NumberBox*, 2> angles{};
  for (int which = 0; which < 2; ++which) {
    angles[which] = new NumberBox(
        which == 0 ? "cut-turn" : "cut-lean",
        which == 0 ? QObject::tr("Turn about the axis") : QObject::tr("Lean toward the top"),
        [&model, which](double angle_deg) {
          auto both = angles_of(model.data().frame, model.scene().cut_normal);
          both[which] = angle_deg;
          change(model, &SceneStyle::cut_normal, normal_at(model.data().frame, both[0], both[1]));
        });
  }
  angles[1]->setRange(-89.9, 89.9);
  auto* depth =
      named(new QSlider(Qt::Horizontal), "cut-depth", QObject::tr("How deep the cut goes"));
  depth->setRange(-slider_steps, slider_steps);
  const auto step_mm = [&model] { return -0.5 * length(model.bounds().size()) / slider_steps; };
  QObject::connect(depth, &QSlider::valueChanged, &model, [&model, step_mm](int steps) {
    change(model, &SceneStyle::cut_offset_mm, steps * step_mm());
  });
  auto* number = new NumberBox(
      "cut-offset", QObject::tr("From the middle of the volume"),
      [&model](double depth_mm) { change(model, &SceneStyle::cut_offset_mm, -depth_mm); });
  form.addRow(QObject::tr("Turn"), angles[0]);
  form.addRow(QObject::tr("Lean"), angles[1]);
  form.addRow(QObject::tr("Depth"), number);
  form.addRow(QString(), depth);

  follow(form, model, [=, &form, &model] {
    const SceneStyle& scene = model.scene();
    for (QWidget* row : std::array<QWidget*, 4>{angles[0], angles[1], number, depth})
      form.setRowVisible(row, scene.cut == Cut::free);
    if (scene.cut != Cut::free) return;
    number->show_value(0 - scene.cut_offset_mm, length(model.bounds().size()), "mm");
    for (int which = 0; which < 2; ++which)
      angles[which]->show_value(angles_of(model.data().frame, scene.cut_normal)[which], 100, "°");
    const QSignalBlocker blocker(depth);
    depth->setValue(qRound(scene.cut_offset_mm / step_mm()));
  });
}

void add_cut_rows(QFormLayout& form, ViewerModel& model) {
  QComboBox* cut = choice_box(
      "cut",
      {QObject::tr("None"), QObject::tr("At axial slice"), QObject::tr("At coronal slice"),
       QObject::tr("At sagittal slice"), QObject::tr("At any angle")},
      QObject::tr("Open the part along a plane. A cut at any angle begins by facing you"),
      [&model](int index) { model.cut_open(static_cast<Cut>(index)); });
  QCheckBox* reversed =
      check_box("cut-reversed", QObject::tr("Other side"), QObject::tr("Keep the other half"),
                [&model](bool on) { change(model, &SceneStyle::cut_reversed, on); });
  QCheckBox* slices = check_box(
      "slices-in-3d", QObject::tr("Slice planes"), QObject::tr("Show the three slices in 3D"),
      [&model](bool on) { change(model, &SceneStyle::shows_slices, on); });
  form.addRow(QObject::tr("Cut"), cut);
  add_free_cut_rows(form, model);
  form.addRow(QString(), reversed);
  form.addRow(QString(), slices);
  follow(form, model, [=, &form, &model] {
    cut->setCurrentIndex(static_cast<int>(model.scene().cut));
    reversed->setChecked(model.scene().cut_reversed);
    form.setRowVisible(reversed, model.scene().cut != Cut::none);
    slices->setChecked(model.scene().shows_slices);
  });
}

/// Cuts away the front half, so that switching the box on shows at once what it does.
Bounds first_clip(const ViewerModel& model) {
  Bounds box = model.bounds();
  const Vec3 front = slice_axes(SliceKind::coronal, model.data().frame).normal();
  for (int axis = 0; axis < 3; ++axis) {
    if (front[axis] > 0) box.high[axis] = model.bounds().centre()[axis];
    if (front[axis] < 0) box.low[axis] = model.bounds().centre()[axis];
  }
  return box;
}

}  // namespace

void add_scene_controls(QFormLayout& form, ViewerModel& model) {
  QComboBox* mode = choice_box(
      "render-mode",
      {QObject::tr("Off"), QObject::tr("Solid"), QObject::tr("Translucent"),
       QObject::tr("Maximum (MIP)")},
      QObject::tr("Maximum takes its contrast and colours from the slices"),
      [&model](int index) { change(model, &SceneStyle::mode, static_cast<RenderMode>(index)); });
  QCheckBox* clip = check_box(
      "clip", QObject::tr("Clipping box"),
      QObject::tr("Draw, and save as STL, only what is inside a box"), [&model](bool on) {
        change(model, &SceneStyle::clip, on ? std::optional(first_clip(model)) : std::nullopt);
      });

  form.addRow(section_heading(QObject::tr("3D")));
  form.addRow(QObject::tr("Show"), mode);
  add_volume_rows(form, model);
  add_surface_rows(form, model);
  add_cut_rows(form, model);
  form.addRow(QString(), clip);
  for (int axis = 0; axis < 3; ++axis) add_clip_row(form, model, axis);

  follow(form, model, [=, &model] {
    mode->setCurrentIndex(static_cast<int>(model.scene().mode));
    clip->setChecked(model.scene().clip.has_value());
  });
}

}  // namespace feldspar
