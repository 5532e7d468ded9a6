#pragma once

#include <QWidget>
#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "recon/io/volumes/volume_source.h"
#include "recon/volume/slice_axes.h"
#include "ui/kit/worker.h"

class QToolBar;

namespace feldspar {

class Pane;
class SceneView;
class SliceView;
class ViewerModel;

/// Three linked slices and the 3D view, under a tool bar. Without OpenGL 3.2 the slices still work,
/// and the fourth pane says why it is empty.
class VolumeViewer : public QWidget {
  Q_OBJECT

 public:
  explicit VolumeViewer(QWidget* parent = nullptr);

  /// Shows a finished volume, or nothing for null. Crosshair, zoom and window stay if it covers the
  /// same space as the last one.
  void set_volume(const VolumeSource& volume, Frame frame);
  /// Shows a volume that a run is still writing; only what box_filled() has named is read.
  void begin_volume(std::shared_ptr<const Volume> volume, Frame frame);
  void box_filled(const Box& box);

  /// Lets the user drag a box on the slices; it starts as `region`. Empty ends the dragging.
  void edit_region(const std::optional<Bounds>& region);

  /// True until every view shows the current state.
  bool busy() const;

  ViewerModel& model() const { return *model_; }
  SliceView& slice_view(SliceKind kind) const { return *slices_[static_cast<int>(kind)]; }
  SceneView& view_3d() const { return *scene_; }
  QToolBar& tool_bar() const { return *tool_bar_; }

  /// The visible views, without the tool bar.
  QImage screenshot();
  /// These ask for a file name, write in the background and end in saved() or failed().
  void export_screenshot();
  void export_isosurface();
  void save_screenshot(const QString& path);
  void save_isosurface(const QString& path);

 Q_SIGNALS:
  /// In mm, in the volume's frame; sent while the user drags.
  void region_changed(const feldspar::Bounds& region);
  void saved(const QString& path);
  void failed(const QString& message, const QString& remedy);

 private:
  void add_views();
  void enlarge(Pane* pane);
  void add_view_actions();
  void add_export_actions();
  template <typename Write>
  void save(Worker& worker, const QString& path, const Write& write);

  ViewerModel* model_;
  QToolBar* tool_bar_;
  QWidget* grid_;
  std::array<SliceView*, 3> slices_{};
  SceneView* scene_ = nullptr;
  std::vector<Pane*> panes_;
  Pane* enlarged_ = nullptr;
  Worker screenshot_worker_;
  Worker isosurface_worker_;
};

}  // namespace feldspar
