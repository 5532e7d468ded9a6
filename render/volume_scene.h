#pragma once

#include <span>

#include "render/shot.h"

namespace feldspar {

/// VTK's GPU ray caster, drawing off screen. The same OpenGL 3.2 context must be current whenever
/// it is made, used or destroyed.
class VolumeScene {
 public:
  using GlFunction = void (*)();
  using GlLoader = GlFunction (*)(void* context, const char* name);

  VolumeScene(GlLoader loader, void* context);
  ~VolumeScene();

  /// Premultiplied RGBA bytes on a transparent background, bottom row first. Throws GpuOutOfMemory
  /// if the card does not take the volume.
  void render(const Shot& shot, std::span<std::uint8_t> pixels);
  /// Frees the last shot's volume and its texture.
  void release();

 private:
  struct Pipeline;
  std::unique_ptr<Pipeline> pipeline_;
};

}  // namespace feldspar
