#pragma once

#include <QImage>
#include <QTimer>

#include "render/shot.h"
#include "ui/kit/worker.h"

namespace feldspar {

class SceneRenderer;
class ViewerModel;

/// A model's volume in 3D, reduced and drawn in the background. Where drawing is slow, a coarse
/// picture comes first and the full one once the changes pause.
class ScenePicture : public QObject {
  Q_OBJECT

 public:
  explicit ScenePicture(const ViewerModel& model);
  ~ScenePicture() override;

  void request(QSize pixels);
  bool busy() const { return reducer_.busy() || painter_.busy() || refine_.isActive(); }

  /// The last one that arrived, null if none has, and how it was taken.
  const QImage& image() const { return image_; }
  const Camera& camera() const { return shown_camera_; }
  /// Null until the first picture is asked for.
  const std::shared_ptr<const ReducedVolume>& copy() const { return copy_; }
  /// It lasts as long as this object, and other threads may draw with it. Null without OpenGL.
  SceneRenderer* renderer();
  int reduction() const { return copy_ ? copy_->factor : 1; }
  const QString& failure() const { return failure_; }

 Q_SIGNALS:
  void changed();
  /// The last request would now give another picture.
  void outdated();

 private:
  void drop_copy();
  void reduce();
  void draw(double scale);
  Worker::Failed failure_handler();

  const ViewerModel& model_;
  std::shared_ptr<const ReducedVolume> copy_;
  Shot wanted_;
  Camera wanted_camera_;
  QImage image_;
  Camera shown_camera_;
  QString failure_;
  double fluid_scale_ = 1, shown_scale_ = 1;
  int coarser_ = 1;  ///< Doubles each time that the card refuses the copy.
  QTimer refine_;
  std::unique_ptr<SceneRenderer> renderer_;
  Worker reducer_;
  Worker painter_;
};

}  // namespace feldspar
