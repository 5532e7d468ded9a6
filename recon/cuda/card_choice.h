#pragma once

#include "recon/core/gpu_tuning.h"
#include "recon/cuda/device_query.h"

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
