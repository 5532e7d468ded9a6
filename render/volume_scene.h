#pragma once

#include <memory>
#include <optional>

#include "render/camera.h"
#include "render/reduced_volume.h"
#include "render/transfer_function.h"

namespace feldspar {

enum class RenderMode { off, volume, maximum, isosurface };

struct SceneStyle {
  RenderMode mode = RenderMode::volume;
  TransferFunction transfer;  ///< For `volume`.
  bool shaded = true;
  double iso_value = 0;
  std::optional<Bounds> clip;

  bool operator==(const SceneStyle&) const = default;
};

/// All that a picture of a volume depends on.
struct Shot {
  std::shared_ptr<const ReducedVolume> volume;
  SceneStyle style;
  /// Maximum intensity is coloured as the slices are.
  ValueRange window;
  ColourMap colour_map = ColourMap::grey;
  Camera camera;
  int columns = 0, rows = 0;
  double step_voxels = 1;  ///< Between samples along a ray.

  bool operator==(const Shot&) const = default;
};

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
