#pragma once

#include "recon/cuda/device/device_query.h"
#include "recon/methods/gpu_tuning.h"

namespace feldspar {

/// The cards that the option `devices` names, in its order; a card named twice gets two workers.
/// Throws an input error for a list that makes no sense, and else the reason why CUDA is not
/// usable.
std::vector<CudaDevice> chosen_cards(std::string_view devices, const CudaStatus& status);

/// Those that this build has code for.
std::vector<CudaDevice> usable_cards(const CudaStatus& status);

/// What a card runs with until it has been tuned.
GpuTuning default_tuning(const CudaDevice& card);

}  // namespace feldspar
