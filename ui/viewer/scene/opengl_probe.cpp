#include "ui/viewer/scene/opengl_probe.h"

#include <QOffscreenSurface>
#include <QOpenGLContext>
#include <QOpenGLFunctions>

namespace feldspar {
namespace {

TextureRoom room_of(QOpenGLContext& context, bool software) {
  // Software keeps its texture in main memory, and draws a large one slowly.
  TextureRoom room{.bytes = software ? 256 << 20 : 1 << 30};
  std::array<GLint, 4> answer{};
  context.functions()->glGetIntegerv(GL_MAX_3D_TEXTURE_SIZE, answer.data());
  room.side = std::max(256, answer[0]);
  // Both give the free memory, in KiB.
  for (const auto& [extension, query] :
       {std::pair{"GL_NVX_gpu_memory_info", 0x9049}, {"GL_ATI_meminfo", 0x87FC}}) {
    if (software || !context.hasExtension(extension)) continue;
    context.functions()->glGetIntegerv(query, answer.data());
    room.bytes = std::int64_t{answer[0]} * 1024 / 2;
  }
  return room;
}

/// Leaves `usable` false for the caller to settle.
OpenGlSupport describe_context(const QSurfaceFormat& format, std::pair<int, int>& version) {
  QOpenGLContext context;
  context.setFormat(format);
  if (!context.create()) return {};
  QOffscreenSurface surface;
  surface.setFormat(context.format());
  surface.create();
  if (!context.makeCurrent(&surface)) return {};

  const auto text = [&](GLenum name) {
    return QString::fromLatin1(
        reinterpret_cast<const char*>(context.functions()->glGetString(name)));
  };
  OpenGlSupport support{.renderer = text(GL_RENDERER), .version = text(GL_VERSION)};
  for (const char* name : {"llvmpipe", "softpipe", "SwiftShader", "Basic Render", "GDI Generic"}) {
    support.software = support.software || support.renderer.contains(name);
  }
  support.room = room_of(context, support.software);
  if (!context.isOpenGLES()) version = context.format().version();
  context.doneCurrent();
  return support;
}

OpenGlSupport probe() {
  std::pair version{0, 0};
  OpenGlSupport support = describe_context(opengl_format(), version);
  support.usable = version >= std::pair{3, 2};
  if (support.usable) return support;

  // An old driver refuses the request outright; asking for anything at all gets its name.
  QSurfaceFormat any;
  any.setRenderableType(QSurfaceFormat::OpenGL);
  if (support.renderer.isEmpty()) support = describe_context(any, version);
  const QString offered = support.renderer.isEmpty()
                              ? QObject::tr("no OpenGL")
                              : QObject::tr("only %1 (%2)").arg(support.version, support.renderer);
  support.problem =
      QObject::tr(
          "The 3D view needs OpenGL 3.2, and this display offers %1. Slices and everything else "
          "still work.\nWork at the machine's own screen instead of a remote desktop, or update "
          "the "
          "graphics driver. Mesa (libgl1-mesa-dri) provides OpenGL without a graphics card.")
          .arg(offered);
  return support;
}

}  // namespace

QSurfaceFormat opengl_format() {
  QSurfaceFormat format;
  format.setRenderableType(QSurfaceFormat::OpenGL);
  format.setVersion(3, 2);
  format.setProfile(QSurfaceFormat::CoreProfile);
  return format;
}

const OpenGlSupport& opengl_support() {
  static const OpenGlSupport support = probe();
  return support;
}

}  // namespace feldspar
