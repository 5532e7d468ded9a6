#pragma once

#include <QObject>

#include "recon/volume/slice_axes.h"
#include "render/filled_boxes.h"
#include "render/volume_scene.h"
#include "ui/kit/worker.h"
#include "ui/viewer/view_data.h"

namespace feldspar {

/// What dragging with the left button does where no tool takes it.
enum class MouseMode { crosshair, pan, zoom, window };

/// What the Display tab sets.
struct DisplaySettings {
  Sampling sampling;
  ValueRange window;
  bool automatic_window = true;
  ColourMap colour_map = ColourMap::grey;
  SceneStyle scene;
  std::optional<Preset> preset = Preset::translucent;
  bool automatic_iso_value = true;
};

/// Everything about how a volume is shown. Views and panels know only this, not each other.
class ViewerModel : public QObject {
  Q_OBJECT

 public:
  using QObject::QObject;

  const ViewData& data() const { return data_; }
  const Bounds& bounds() const { return bounds_; }
  /// Data that cover another space than the last reset the crosshair, the planes and the clipping.
  void set_data(ViewData data);
  void box_filled(const Box& box);
  bool busy() const { return histogram_worker_.busy(); }

  Vec3 crosshair() const { return crosshair_; }
  /// Held inside the volume, and on a voxel's centre unless the planes are oblique.
  void set_crosshair(Vec3 point);
  void centre_crosshair();
  /// The plane's normal, or its opposite if that is the one along which coordinates rise.
  Vec3 forward(SliceKind kind) const;
  void step(SliceKind kind, int slices);

  const PlaneAxes& axes(SliceKind kind) const { return axes_[static_cast<int>(kind)]; }
  bool oblique() const;
  /// Turns the other two planes about this one's normal, anticlockwise as it is seen.
  void turn(SliceKind kind, double angle_rad);
  void straighten();
  /// Brings the plane through `point` into one of the views, turning them if it is oblique.
  void show_plane(const PlaneAxes& plane, Vec3 point);

  const Sampling& sampling() const { return display_.sampling; }
  void set_sampling(const Sampling& sampling);

  const Histogram& histogram() const { return histogram_; }
  ValueRange window() const { return display_.window; }
  /// False while the automatic window still belongs to unrelated data.
  bool window_ready() const { return window_ready_ || !display_.automatic_window; }
  void set_window(ValueRange window);
  bool automatic_window() const { return display_.automatic_window; }
  void set_automatic_window(bool automatic);
  ColourMap colour_map() const { return display_.colour_map; }
  void set_colour_map(ColourMap map);

  const SceneStyle& scene() const { return display_.scene; }
  void set_scene(const SceneStyle& scene);
  /// Empty once the user has edited the transfer function.
  std::optional<Preset> preset() const { return display_.preset; }
  void set_preset(Preset preset);
  Detail detail() const { return detail_; }
  void set_detail(Detail detail);

  const DisplaySettings& display() const { return display_; }
  /// Unlike the setters, it does not count as an edit.
  void restore_display(const DisplaySettings& display);
  /// Rises when other data make the display settings meaningless.
  int display_generation() const { return display_generation_; }

  const std::optional<Bounds>& region() const { return region_; }
  void set_region(const std::optional<Bounds>& region);
  MouseMode mouse_mode() const { return mouse_mode_; }
  void set_mouse_mode(MouseMode mode);
  bool crosshair_shown() const { return crosshair_shown_; }
  void show_crosshair(bool shown);

 Q_SIGNALS:
  void space_changed();    ///< Before data_changed(), if the data cover another space.
  void data_changed();     ///< Other voxels.
  void data_grew();        ///< More of the same voxels can be read.
  void planes_changed();   ///< Crosshair, axes or sampling.
  void colours_changed();  ///< Histogram, window or colour map.
  void scene_changed();
  void detail_changed();
  /// By one of the setters. `what` names the setting.
  void display_edited(const QString& what, const feldspar::DisplaySettings& before);
  void marks_changed();  ///< Region, mouse mode or whether the crosshair shows.

 private:
  void forget_values();
  void enter_space();
  void fit_to_histogram();
  void update_histogram();
  void take_histogram(Histogram histogram);

  ViewData data_;
  Bounds bounds_;
  Frame frame_ = Frame::axis_z;
  QString unit_;
  FilledBoxes filled_;
  Vec3 crosshair_;
  std::array<PlaneAxes, 3> axes_;
  DisplaySettings display_;
  int display_generation_ = 0;
  Histogram histogram_;

  bool window_ready_ = false;

  Detail detail_ = Detail::standard;
  std::optional<Bounds> region_;
  MouseMode mouse_mode_ = MouseMode::crosshair;
  bool crosshair_shown_ = true;
  Worker histogram_worker_;
};

}  // namespace feldspar
