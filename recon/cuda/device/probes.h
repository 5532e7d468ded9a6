#pragma once

namespace feldspar {

/// What the chosen card can do at best, measured with the simplest kernels.
struct GpuCeilings {
  double upload_bytes_per_s = 0;  ///< From pinned memory.
  double download_bytes_per_s = 0;
  double memory_bytes_per_s = 0;  ///< Read plus written.
  /// cuFFT alone, there and back, for rows of 1024 pixels.
  double ramp_pixels_per_s = 0;
  /// One bilinear fetch for each update.
  double texture_updates_per_s = 0;
  /// Four values read from shared memory for each update.
  double shared_updates_per_s = 0;
};

/// Takes about a second. Throws a machine error if CUDA cannot be used.
GpuCeilings measure_gpu_ceilings();

}  // namespace feldspar
