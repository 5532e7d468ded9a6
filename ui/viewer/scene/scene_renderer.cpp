#include "ui/viewer/scene/scene_renderer.h"

#include <QOpenGLContext>
#include <QThread>

#include "recon/base/error.h"
#include "ui/viewer/scene/opengl_probe.h"

namespace feldspar {
namespace {

/// Takes a context that belongs to no thread, and leaves it so for the next.
class Borrowed {
 public:
  Borrowed(QOpenGLContext& context, QSurface& surface) : context_(context) {
    context.moveToThread(QThread::currentThread());
    current_ = context.makeCurrent(&surface);
  }
  Borrowed(const Borrowed&) = delete;
  Borrowed& operator=(const Borrowed&) = delete;
  ~Borrowed() {
    context_.doneCurrent();
    context_.moveToThread(nullptr);
  }

  bool current() const { return current_; }

 private:
  QOpenGLContext& context_;
  bool current_ = false;
};

VolumeScene::GlFunction find_function(void* context, const char* name) {
  return static_cast<QOpenGLContext*>(context)->getProcAddress(name);
}

}  // namespace

SceneRenderer::SceneRenderer() : context_(std::make_unique<QOpenGLContext>()) {
  context_->setFormat(opengl_format());
  context_->create();
  surface_.setFormat(context_->format());
  surface_.create();
  context_->moveToThread(nullptr);
}

SceneRenderer::~SceneRenderer() {
  context_->moveToThread(QThread::currentThread());
  context_->makeCurrent(&surface_);
  scene_.reset();
}

QImage SceneRenderer::render(const Shot& shot) {
  const std::scoped_lock lock(mutex_);
  const Borrowed borrowed(*context_, surface_);
  if (!borrowed.current()) {
    throw machine_error("The graphics driver has withdrawn the 3D view's OpenGL context.",
                        "Save your work and start Feldspar again.");
  }
  if (!shot.volume) {
    if (scene_) scene_->release();
    return {};
  }
  if (!scene_) scene_ = std::make_unique<VolumeScene>(find_function, context_.get());
  QImage image(shot.columns, shot.rows, QImage::Format_RGBA8888_Premultiplied);
  scene_->render(shot, {image.bits(), static_cast<std::size_t>(image.sizeInBytes())});
  return image.flipped().convertToFormat(QImage::Format_ARGB32_Premultiplied);
}

}  // namespace feldspar
