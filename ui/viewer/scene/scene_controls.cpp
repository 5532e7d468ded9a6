#include "ui/viewer/scene/scene_controls.h"

#include <QCheckBox>
#include <QSlider>

#include "ui/kit/layouts.h"
#include "ui/kit/panel_parts.h"
#include "ui/kit/qt_text.h"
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

QCheckBox* check_box(const QString& name, const QString& text, const QString& tip,
                     const std::function<void(bool)>& clicked) {
  auto* box = new QCheckBox(text);
  box->setObjectName(name);
  box->setToolTip(tip);
  QObject::connect(box, &QCheckBox::clicked, box, clicked);
  return box;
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
      form.setRowVisible(row, model.scene().mode == RenderMode::volume);
    }
  });
}

void add_surface_rows(QFormLayout& form, ViewerModel& model) {
  const auto set = [&model](double value) { change(model, &SceneStyle::iso_value, value); };
  auto* number = new NumberBox("iso-value", QObject::tr("The value at the surface"), set);
  auto* slider = new QSlider(Qt::Horizontal);
  slider->setToolTip(number->toolTip());
  slider->setRange(0, slider_steps);
  QObject::connect(slider, &QSlider::valueChanged, &model, [&model, set](int step) {
    set(model.histogram().range.at(1.0 * step / slider_steps));
  });
  form.addRow(QObject::tr("Surface at"), number);
  form.addRow(QString(), slider);

  follow(form, model, [=, &form, &model] {
    const ValueRange range = model.histogram().range;
    const double value = model.scene().iso_value;
    number->show_value(value, range.width(), model.data().unit());
    const QSignalBlocker blocker(slider);
    slider->setValue(qRound(slider_steps * std::clamp(range.fraction_of(value), 0.0, 1.0)));
    form.setRowVisible(number, model.scene().mode == RenderMode::isosurface);
    form.setRowVisible(slider, model.scene().mode == RenderMode::isosurface);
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
      {QObject::tr("Off"), QObject::tr("Volume"), QObject::tr("Maximum (MIP)"),
       QObject::tr("Isosurface")},
      QObject::tr("Maximum takes its contrast and colours from the slices"),
      [&model](int index) { change(model, &SceneStyle::mode, static_cast<RenderMode>(index)); });
  QCheckBox* detail = check_box(
      "high-detail", QObject::tr("High detail"),
      QObject::tr("Draw a finer copy of a large volume, in up to 1 GiB of graphics memory"),
      [&model](bool on) { model.set_detail(on ? Detail::high : Detail::standard); });
  QCheckBox* clip = check_box(
      "clip", QObject::tr("Clipping box"),
      QObject::tr("Draw, and save as STL, only what is inside a box"), [&model](bool on) {
        change(model, &SceneStyle::clip, on ? std::optional(first_clip(model)) : std::nullopt);
      });

  form.addRow(section_heading(QObject::tr("3D")));
  form.addRow(QObject::tr("Show"), mode);
  add_volume_rows(form, model);
  add_surface_rows(form, model);
  form.addRow(QString(), detail);
  form.addRow(QString(), clip);
  for (int axis = 0; axis < 3; ++axis) add_clip_row(form, model, axis);

  follow(form, model, [=, &model] {
    mode->setCurrentIndex(static_cast<int>(model.scene().mode));
    clip->setChecked(model.scene().clip.has_value());
  });
}

}  // namespace feldspar
