#pragma once

#include "recon/cuda/device_resources.h"
#include "recon/methods/backend.h"

namespace feldspar {

std::unique_ptr<FdkPass> start_cuda_fdk(const PassContext& context, DeviceResources& resources);

}  // namespace feldspar
