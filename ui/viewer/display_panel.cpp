#include "ui/viewer/display_panel.h"

#include <QCheckBox>

#include "ui/kit/panel_parts.h"
#include "ui/kit/qt_text.h"
#include "ui/viewer/annotations.h"
#include "ui/viewer/histogram_editors.h"
#include "ui/viewer/scene/scene_controls.h"
#include "ui/viewer/viewer_model.h"

namespace feldspar {
namespace {

QIcon swatch(ColourMap map) {
  QImage image(64, 24, QImage::Format_RGB32);
  for (int x = 0; x < image.width(); ++x) {
    const QColor colour = qt_colour(colour_at(map, x / (image.width() - 1.0)));
    for (int y = 0; y < image.height(); ++y) image.setPixelColor(x, y, colour);
  }
  return QPixmap::fromImage(image);
}

QComboBox* colour_map_box(ViewerModel& model) {
  QComboBox* box = choice_box("colour-map", {}, QObject::tr("How values become colours"),
                              [&model](int index) { model.set_colour_map(colour_maps[index]); });
  box->setIconSize({32, 12});
  for (const ColourMap map : colour_maps) box->addItem(swatch(map), qt_text(colour_map_name(map)));
  return box;
}

void add_window_controls(QFormLayout& form, ViewerModel& model) {
  const auto set = [&model](double level, double width) {
    model.set_window({level - 0.5 * width, level + 0.5 * width});
  };
  auto* level = new NumberBox("level", QObject::tr("The value in the middle of the colours"),
                              [&model, set](double value) { set(value, model.window().width()); });
  auto* width = new NumberBox("window", QObject::tr("The span of values from black to white"),
                              [&model, set](double value) { set(model.window().middle(), value); });
  width->setMinimum(0);
  QCheckBox* automatic = check_box("automatic-window", QObject::tr("Automatic"),
                                   QObject::tr("Fit the window to the histogram (A)"),
                                   [&model](bool on) { model.set_automatic_window(on); });
  QComboBox* colours = colour_map_box(model);
  auto* editor = new WindowEditor(model);
  editor->setObjectName("window-editor");

  form.addRow(section_heading(QObject::tr("Contrast")));
  form.addRow(editor);
  form.addRow(QObject::tr("Level"), level);
  form.addRow(QObject::tr("Window"), width);
  form.addRow(QString(), automatic);
  form.addRow(QObject::tr("Colours"), colours);

  const auto show = [=, &model] {
    const ValueRange window = model.window();
    level->show_value(window.middle(), window.width(), model.data().unit());
    width->show_value(window.width(), window.width(), model.data().unit());
    automatic->setChecked(model.automatic_window());
    colours->setCurrentIndex(static_cast<int>(model.colour_map()));
  };
  QObject::connect(&model, &ViewerModel::colours_changed, &form, show);
  show();
}

void add_slice_controls(QFormLayout& form, ViewerModel& model) {
  QComboBox* slab =
      choice_box("slab",
                 {QObject::tr("Single slice"), QObject::tr("Mean"), QObject::tr("Maximum (MIP)"),
                  QObject::tr("Minimum")},
                 QObject::tr("Mean lowers noise, maximum finds inclusions and minimum finds pores"),
                 [&model](int index) {
                   Sampling sampling = model.sampling();
                   sampling.slab = static_cast<SlabMode>(index);
                   if (sampling.thickness_mm == 0)
                     sampling.thickness_mm = 9 * model.data().grid().spacing.z;
                   model.set_sampling(sampling);
                 });
  auto* thickness =
      new NumberBox("thickness", QObject::tr("The slab's thickness"), [&model](double value_mm) {
        Sampling sampling = model.sampling();
        sampling.thickness_mm = value_mm;
        model.set_sampling(sampling);
      });
  thickness->setMinimum(0);
  QCheckBox* smooth =
      check_box("smooth", QObject::tr("Smooth"),
                QObject::tr("Interpolate between voxels instead of showing them as squares"),
                [&model](bool on) {
                  Sampling sampling = model.sampling();
                  sampling.interpolation = on ? Interpolation::linear : Interpolation::nearest;
                  model.set_sampling(sampling);
                });

  form.addRow(section_heading(QObject::tr("Slices")));
  form.addRow(QObject::tr("Slab"), slab);
  form.addRow(QObject::tr("Thickness"), thickness);
  QCheckBox* tint = check_box("tint", QObject::tr("Tint material"),
                              QObject::tr("Colour what lies above the 3D view's surface value"),
                              [&model](bool on) { model.tint_material(on); });
  form.addRow(QString(), smooth);
  form.addRow(QString(), tint);
  QObject::connect(&model, &ViewerModel::colours_changed, tint,
                   [tint, &model] { tint->setChecked(model.display().tints_material); });

  const auto show = [=, &model, &form] {
    const Sampling& sampling = model.sampling();
    slab->setCurrentIndex(static_cast<int>(sampling.slab));
    thickness->show_value(sampling.thickness_mm, 100 * model.data().grid().spacing.z, "mm");
    form.setRowVisible(thickness, sampling.slab != SlabMode::single);
    smooth->setChecked(sampling.interpolation == Interpolation::linear);
  };
  QObject::connect(&model, &ViewerModel::planes_changed, &form, show);
  show();
}

/// Its controls are disabled while the model is empty.
QFormLayout& scrolling_form(QWidget& panel, const ViewerModel& model) {
  auto* content = new QWidget;
  fill_scrolling(panel, content);
  const auto enable = [&model, content] { content->setEnabled(!model.data().empty()); };
  QObject::connect(&model, &ViewerModel::data_changed, content, enable);
  enable();
  return *panel_form(content);
}

}  // namespace

DisplayPanel::DisplayPanel(ViewerModel& model, QWidget* parent) : QWidget(parent) {
  QFormLayout& form = scrolling_form(*this, model);
  add_window_controls(form, model);
  add_slice_controls(form, model);
  add_scene_controls(form, model);
}

QWidget* contrast_panel(ViewerModel& model) {
  auto* panel = new QWidget;
  add_window_controls(scrolling_form(*panel, model), model);
  return panel;
}

}  // namespace feldspar
