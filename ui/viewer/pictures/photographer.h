#pragma once

#include "render/shot.h"
#include "ui/viewer/view_data.h"

namespace feldspar {

class SceneRenderer;

/// The first three are in the order of SliceKind.
enum class Motif { axial, coronal, sagittal, scene, all };

/// A measurement as a picture shows it, in the volume's own frame.
struct PictureMark {
  std::vector<Vec3> outline;
  PlaneAxes axes;
  QString label;  ///< Its name, and on a second line its value.

  bool lies_in(const ViewState& view, SliceKind kind, const Grid& grid) const;
};

/// Takes pictures of a volume at any size, with a scale bar and without the tools' marks. It works
/// on any one thread.
class Photographer {
 public:
  static constexpr int longest_side = 16'384;

  struct Setting {
    ViewData data;
    SceneRenderer* renderer = nullptr;          ///< Null without OpenGL.
    std::shared_ptr<const ReducedVolume> copy;  ///< Made when it is needed, if it is null.
    std::vector<PictureMark> marks;
    bool white = false;  ///< Behind the 3D picture.
    /// Lettering is as on screen in a picture with this shorter side, and grows with larger ones.
    int lettering_side = 540;
  };

  Photographer(Setting setting, std::stop_token stop)
      : setting_(std::move(setting)), stop_(std::move(stop)) {}

  bool has_scene(const ViewState& view) const;
  QImage take(const ViewState& view, Motif motif, QSize size);

  /// The view at a share of a movie: a turn about the axis in 3D, or else a pass through the
  /// slices.
  ViewState moved(ViewState view, Motif motif, QSize size, double share);

 private:
  const std::shared_ptr<const ReducedVolume>& copy();
  ViewData data_of(const ViewState& view) const;
  void paint_slice(QPainter& painter, const ViewState& view, SliceKind kind, QSize size) const;
  void paint_scene(QPainter& painter, const ViewState& view, QSize size);

  Setting setting_;
  std::stop_token stop_;
};

}  // namespace feldspar
