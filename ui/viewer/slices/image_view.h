#pragma once

#include <QWidget>
#include <array>
#include <memory>

#include "recon/volume/slice_axes.h"

namespace feldspar {

class SliceView;
class ViewerModel;

/// One picture, with zoom, pan, window and level, a scale bar and the value under the cursor. Needs
/// no OpenGL. Zoom and pan stay while pictures cover the same space, and the window is automatic
/// until the user sets it.
class ImageView : public QWidget {
  Q_OBJECT

 public:
  struct Labels {
    QString title;
    QString unit;  ///< Of the values, such as "counts".
    /// Zero if unknown: the scale bar is then in pixels.
    std::array<double, 2> pixel_mm{};
  };

  explicit ImageView(QWidget* parent = nullptr);

  /// A projection or sinogram, with row 0 at the top; positions are read out as column and row.
  void set_image(const Image& image, const Labels& labels);
  /// The middle of a thin volume, oriented and marked as the volume viewer would.
  void set_slice(std::shared_ptr<const Volume> volume, Frame frame,
                 SliceKind kind = SliceKind::axial);
  /// Shows only these words.
  void clear(const QString& message = {});
  /// Makes the window automatic again, as after a change from counts to line integrals.
  void reset_window();

  /// True until the picture on screen is the last one given.
  bool busy() const;
  ViewerModel& model() const { return *model_; }
  /// For overlays and tools: see SliceTool. An image's pixel (c, r) is its voxel (c, r, 0).
  SliceView& view() const { return *view_; }

 private:
  ViewerModel* model_;
  SliceView* view_;
};

}  // namespace feldspar
