#pragma once

#include <span>

#include "recon/cuda/device_resources.h"

namespace feldspar {

/// Brings device values to the host in pieces of `piece` values, which the landing
/// slots must hold. One piece travels while the one before is consumed.
void download(DeviceResources& resources, std::span<const float> values, std::int64_t piece,
              const std::function<void(std::int64_t first, std::span<float>)>& consume);

}  // namespace feldspar
