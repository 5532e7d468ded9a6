#pragma once

#include <QWidget>
#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "ui/kit/qt_forward.h"
#include "ui/kit/worker.h"
#include "ui/viewer/pictures/picture_files.h"

namespace feldspar {

class Pane;
class SceneView;
class SliceView;
class ViewerModel;

/// Three linked slices and the 3D view, with a tool bar for its owner to place. Without OpenGL 3.2
/// the slices still work, and the fourth pane says why it is empty.
class VolumeViewer : public QWidget {
  Q_OBJECT

 public:
  explicit VolumeViewer(QWidget* parent = nullptr);

  /// Shows a finished volume, or nothing for null. Crosshair, zoom and window stay if it covers the
  /// same space as the last one.
  void set_volume(const VolumeSource& volume, Frame frame, const Rotation& alignment = {});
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

  /// For taking pictures on another thread, until this viewer is destroyed.
  Photographer::Setting picture_setting() const;
  /// Gives the measurements that pictures are to show.
  void set_marks(std::function<std::vector<PictureMark>()> marks) { marks_ = std::move(marks); }
  /// Adds to the menu of every view.
  void add_menu_action(QAction* action) { menu_actions_ << action; }

  /// These ask for a file name, write in the background and end in saved() or failed().
  void export_picture(Motif motif = Motif::all);
  void export_movie(Motif motif = Motif::scene);
  void export_isosurface();
  void save_picture(const PictureFile& request);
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
  void link_views(SliceView& view);
  void show_menu(Motif motif, QPoint on_screen);
  void ask_and_save(PictureFile& last, Motif motif);
  template <typename Write>
  void save(const QString& doing, const std::filesystem::path& file, const Write& write);

  ViewerModel* model_;
  QToolBar* tool_bar_;
  std::array<SliceView*, 3> slices_{};
  SceneView* scene_ = nullptr;
  std::vector<Pane*> panes_;
  Pane* enlarged_ = nullptr;
  bool linking_ = false;
  std::function<std::vector<PictureMark>()> marks_;
  QList<QAction*> menu_actions_;
  PictureFile last_picture_, last_movie_{.size = {1280, 720}, .seconds = 8};
  Worker saver_;
};

}  // namespace feldspar
