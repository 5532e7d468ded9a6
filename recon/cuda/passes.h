#pragma once

#include "recon/cuda/device_resources.h"
#include "recon/methods/backend.h"
#include "recon/methods/iterative/operators.h"

namespace feldspar {

std::unique_ptr<FdkPass> start_cuda_fdk(const PassContext& context, DeviceResources& resources);

std::unique_ptr<ResidentFdk> start_cuda_resident_fdk(const PassContext& context,
                                                     std::span<const std::array<int, 2>> kept,
                                                     DeviceResources& resources);

std::unique_ptr<Operators> make_cuda_operators(Recorder& recorder, DeviceResources& resources);

}  // namespace feldspar
