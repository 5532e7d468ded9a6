#pragma once

#include <QImage>
#include <QOffscreenSurface>
#include <memory>
#include <mutex>

#include "render/volume_scene.h"

class QOpenGLContext;

namespace feldspar {

/// A VolumeScene with an OpenGL context of its own. Make and destroy it on the GUI thread; between
/// those, any thread may draw with it.
class SceneRenderer {
 public:
  SceneRenderer();
  ~SceneRenderer();

  /// A shot with no volume frees the last one's, and gives no picture.
  QImage render(const Shot& shot);

 private:
  std::mutex mutex_;
  QOffscreenSurface surface_;
  std::unique_ptr<QOpenGLContext> context_;
  std::unique_ptr<VolumeScene> scene_;
};

}  // namespace feldspar
