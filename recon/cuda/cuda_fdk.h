#pragma once

#include "recon/core/backend.h"
#include "recon/cuda/device_resources.h"

namespace feldspar {

std::unique_ptr<FdkPass> start_cuda_fdk(const PassContext& context, DeviceResources& resources);

}  // namespace feldspar
