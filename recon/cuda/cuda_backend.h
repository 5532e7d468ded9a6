#pragma once

#include <optional>

#include "recon/core/backend.h"
#include "recon/core/gpu_tuning.h"
#include "recon/cuda/device_query.h"

namespace feldspar {

/// Throws a machine error that says why, if the card cannot be used. With no tuning, its properties
/// decide.
std::unique_ptr<Backend> make_cuda_backend(const CudaDevice& card,
                                           const std::optional<GpuTuning>& tuning,
                                           Recorder& recorder);

}  // namespace feldspar
