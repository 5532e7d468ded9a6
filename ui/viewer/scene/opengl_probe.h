#pragma once

#include <QString>

#include "render/reduced_volume.h"

class QSurfaceFormat;

namespace feldspar {

struct OpenGlSupport {
  bool usable = false;    ///< OpenGL 3.2 or later. Only the 3D view needs it.
  bool software = false;  ///< Drawn by the CPU, as on remote desktops.
  QString renderer;       ///< Such as "llvmpipe (LLVM 19.1.7, 256 bits)"; empty if there is none.
  QString version;
  QString problem;   ///< Cause and remedy, in words for the user; empty if usable.
  TextureRoom room;  ///< For the 3D view, leaving as much to the reconstruction.
};

QSurfaceFormat opengl_format();

/// Probes once. Call on the GUI thread, after the QApplication is made.
const OpenGlSupport& opengl_support();

}  // namespace feldspar
