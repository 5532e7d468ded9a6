#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <vector>

#include "recon/methods/gpu_tuning.h"

namespace feldspar {

struct TuningTrial {
  std::string problem;  ///< "upright" or "tilted".
  GpuTuning tuning;
  double seconds = 0;  ///< Of filtering and backprojection on the GPU.
  std::string kernel;  ///< The one that ran.
  /// Empty if it ran and agreed with the CPU.
  std::string failure;
};

struct TuningResult {
  std::string device;
  GpuTuning best;
  std::vector<TuningTrial> trials;
  double seconds = 0;
};

struct CudaDevice;

/// Starts from the card's default, and changes one setting at a time where `measure` shows a gain.
TuningResult search_tuning(const CudaDevice& card,
                           const std::function<void(TuningTrial&)>& measure);

/// Tries each setting in turn on the chosen card, for 25 s at most, and saves the best for every
/// Reconstructor made afterwards. Throws a machine error if CUDA cannot be used.
TuningResult tune_gpu(const std::stop_token& stop = {},
                      const std::function<void(const TuningTrial&)>& on_trial = {});

}  // namespace feldspar
