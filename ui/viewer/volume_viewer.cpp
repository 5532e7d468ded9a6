#include "ui/viewer/volume_viewer.h"

#include <QBuffer>
#include <QGridLayout>
#include <QProgressDialog>
#include <QToolBar>
#include <algorithm>

#include "recon/base/os/file.h"
#include "render/isosurface.h"
#include "ui/kit/layouts.h"
#include "ui/kit/qt_text.h"
#include "ui/viewer/actions.h"
#include "ui/viewer/annotations.h"
#include "ui/viewer/pane.h"
#include "ui/viewer/scene/opengl_probe.h"
#include "ui/viewer/scene/scene_view.h"
#include "ui/viewer/slices/box_tool.h"
#include "ui/viewer/slices/crosshair_tool.h"
#include "ui/viewer/slices/slice_view.h"

namespace feldspar {

VolumeViewer::VolumeViewer(QWidget* parent)
    : QWidget(parent), model_(new ViewerModel(this)), tool_bar_(new QToolBar), grid_(new QWidget) {
  tool_bar_->setIconSize({18, 18});
  vbox(this, {tool_bar_, {grid_, 1}}, QMargins(), 0);
  // Probing takes a moment, which is better spent now than when the first volume arrives.
  opengl_support();
  add_views();
  add_view_actions();
  add_export_actions();

  const auto enable = [this] { tool_bar_->setEnabled(!model_->data().empty()); };
  connect(model_, &ViewerModel::data_changed, this, enable);
  enable();
}

void VolumeViewer::add_views() {
  const auto set_clip = [this](const Bounds& box) {
    SceneStyle scene = model_->scene();
    scene.clip = box;
    model_->set_scene(scene);
  };
  const auto set_region = [this](const Bounds& box) {
    model_->set_region(box);
    Q_EMIT region_changed(box);
  };
  const auto crosshair = std::make_shared<CrosshairTool>();
  const auto clip = std::make_shared<BoxTool>(
      BoxTool::Target{[this] { return model_->scene().clip; }, set_clip, clip_colour});
  const auto region = std::make_shared<BoxTool>(BoxTool::Target{
      [this] { return model_->region(); }, set_region, region_colour, /*redrawable=*/true});

  for (const SliceKind kind : slice_kinds) {
    auto* view = new SliceView(*model_, kind);
    view->setAccessibleName(qt_text(slice_name(kind)));
    view->add_tool(crosshair);
    view->add_tool(clip);
    view->add_tool(region);
    slices_[static_cast<int>(kind)] = view;
    panes_.push_back(new Pane(view));
  }
  slices_[0]->set_placeholder(tr("No volume yet. Reconstruct a scan, or open a volume."));
  scene_ = new SceneView(*model_);
  panes_.push_back(new Pane(scene_));

  auto* layout = new QGridLayout(grid_);
  layout->setContentsMargins({});
  layout->setSpacing(3);
  for (int place = 0; Pane* pane : panes_) {
    layout->addWidget(pane, place / 2, place % 2);
    connect(pane, &Pane::enlarge_toggled, this, [this, pane] { enlarge(pane); });
    ++place;
  }
}

void VolumeViewer::enlarge(Pane* pane) {
  enlarged_ = enlarged_ ? nullptr : pane;
  for (Pane* other : panes_) {
    other->setVisible(!enlarged_ || other == enlarged_);
    other->show_enlarged(other == enlarged_);
  }
}

void VolumeViewer::add_view_actions() {
  add_mouse_modes(*tool_bar_, *model_);
  tool_bar_->addSeparator();
  QAction* fit = add_tool_action(*tool_bar_, "view-fit", tr("Fit the volume into every view (F)"));
  connect(fit, &QAction::triggered, this, [this] {
    for (SliceView* view : slices_) view->set_viewport({});
    scene_->look_along(std::nullopt);
  });
  QAction* straighten = add_tool_action(
      *tool_bar_, "view-straighten",
      tr("Straighten oblique planes. To turn them, drag a dot on the crosshair's lines"));
  straighten->setEnabled(false);
  connect(straighten, &QAction::triggered, model_, &ViewerModel::straighten);
  connect(model_, &ViewerModel::planes_changed, this,
          [this, straighten] { straighten->setEnabled(model_->oblique()); });
  QAction* lines = add_tool_action(*tool_bar_, "view-lines", tr("Show the crosshair"));
  lines->setCheckable(true);
  lines->setChecked(true);
  connect(lines, &QAction::toggled, model_, &ViewerModel::show_crosshair);
}

void VolumeViewer::add_export_actions() {
  tool_bar_->addSeparator();
  connect(add_tool_action(*tool_bar_, "view-screenshot", tr("Save a picture of the views…")),
          &QAction::triggered, this, &VolumeViewer::export_screenshot);
  connect(add_tool_action(*tool_bar_, "view-mesh", tr("Save the isosurface as STL…")),
          &QAction::triggered, this, &VolumeViewer::export_isosurface);
}

void VolumeViewer::set_volume(const VolumeSource& volume, Frame frame) {
  model_->set_data({.volume = volume, .frame = frame});
}

void VolumeViewer::begin_volume(std::shared_ptr<const Volume> volume, Frame frame) {
  model_->set_data({.volume = std::move(volume), .frame = frame, .filled = Box{}});
}

void VolumeViewer::box_filled(const Box& box) { model_->box_filled(box); }

void VolumeViewer::edit_region(const std::optional<Bounds>& region) {
  if (region) {
    model_->straighten();
    model_->set_mouse_mode(MouseMode::crosshair);
  }
  model_->set_region(region);
}

bool VolumeViewer::busy() const {
  return model_->busy() || scene_->busy() || std::ranges::any_of(slices_, &SliceView::busy) ||
         screenshot_worker_.busy() || isosurface_worker_.busy();
}

QImage VolumeViewer::screenshot() { return grid_->grab().toImage(); }

void VolumeViewer::export_screenshot() {
  const QString path = ask_save_path(this, tr("Save a picture of the views"), "views.png",
                                     tr("PNG picture (*.png)"));
  if (!path.isEmpty()) save_screenshot(path);
}

void VolumeViewer::export_isosurface() {
  SceneStyle scene = model_->scene();
  scene.mode = RenderMode::isosurface;
  model_->set_scene(scene);
  const QString path =
      ask_save_path(this, tr("Save the isosurface"), "surface.stl", tr("STL mesh in mm (*.stl)"));
  if (path.isEmpty()) return;

  save_isosurface(path);
  if (!isosurface_worker_.busy()) return;
  auto* dialog = new QProgressDialog(tr("Writing the isosurface…"), tr("Cancel"), 0, 0, this);
  dialog->setWindowModality(Qt::WindowModal);
  dialog->setMinimumDuration(400);
  dialog->setValue(0);
  connect(dialog, &QProgressDialog::canceled, &isosurface_worker_, &Worker::stop);
  connect(&isosurface_worker_, &Worker::busy_changed, dialog, &QObject::deleteLater);
}

template <typename Write>
void VolumeViewer::save(Worker& worker, const QString& path, const Write& write) {
  worker.start_next(
      [write, path](const std::stop_token& stop) {
        write(std_path(path), stop);
        return path;
      },
      [this](const QString& written) { Q_EMIT saved(written); },
      [this](const Failure& failure) {
        if (!failure.cancelled) Q_EMIT failed(failure.message, failure.remedy);
      });
}

void VolumeViewer::save_screenshot(const QString& path) {
  save(screenshot_worker_, path,
       [picture = screenshot()](const std::filesystem::path& file, const std::stop_token&) {
         QBuffer png;
         picture.save(&png, "PNG");
         replace_file(file, png.data().toStdString());
       });
}

void VolumeViewer::save_isosurface(const QString& path) {
  if (!model_->data().complete()) {
    Q_EMIT failed(tr("There is no finished volume to take a surface from."),
                  tr("Wait for the reconstruction to end, or open a volume."));
    return;
  }
  save(isosurface_worker_, path,
       [source = model_->data(), scene = model_->scene()](const std::filesystem::path& file,
                                                          const std::stop_token& stop) {
         const auto part = source.volume.part(
             scene.clip.value_or(bounds_of(source.grid())),
             "Turn on the clipping box in the Display tab, and make it smaller.", stop);
         Voxels voxels = voxels_of(*part);
         if (scene.clip) voxels.readable = voxels_within(voxels.grid, *scene.clip);
         write_isosurface(voxels, scene.iso_value, file, stop);
       });
}

}  // namespace feldspar
