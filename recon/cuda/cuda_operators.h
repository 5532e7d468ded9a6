#pragma once

#include "recon/core/iterative/operators.h"
#include "recon/cuda/device_resources.h"

namespace feldspar {

std::unique_ptr<Operators> make_cuda_operators(const System& system, Recorder& recorder,
                                               DeviceResources& resources);

}  // namespace feldspar
