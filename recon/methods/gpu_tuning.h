#pragma once

namespace feldspar {

/// The choices that change a GPU's speed and not its result.
struct GpuTuning {
  /// Slices per thread of the shared-memory kernel: 32 or 64, or 0 to use textures alone.
  int tile_slices = 64;
  /// Slices per thread of the texture kernel: 8, 16 or 32.
  int texture_slices = 16;
  /// The texture kernel's blocks have 256 threads, this many along x: 4, 8, 16 or 32.
  int texture_block_width = 16;
  /// Views per launch, up to 64.
  int batch_views = 64;
  /// The piece of a batch that is filtered at once: small ones stay in the cache, large ones need
  /// fewer launches.
  int filter_mebibytes = 32;

  bool operator==(const GpuTuning&) const = default;
};

}  // namespace feldspar
