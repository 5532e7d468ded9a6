#pragma once

#include <optional>

#include "recon/cuda/device/device_query.h"
#include "recon/methods/backend.h"
#include "recon/methods/gpu_tuning.h"

namespace feldspar {

/// Throws a machine error that says why, if the card cannot be used. With no tuning, its properties
/// decide.
std::unique_ptr<Backend> make_cuda_backend(const CudaDevice& card,
                                           const std::optional<GpuTuning>& tuning,
                                           Recorder& recorder);

}  // namespace feldspar
