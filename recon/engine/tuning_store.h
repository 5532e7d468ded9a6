#pragma once

#include <optional>
#include <string>

#include "recon/methods/gpu_tuning.h"

// The winners of tune_gpu(), in tuning.json of the user's state folder.
namespace feldspar {

struct CudaDevice;

/// Names the chosen card, the driver and this version; empty if CUDA cannot be used.
std::string current_tuning_key();
std::string tuning_key(const CudaDevice& card);

/// Empty if there is none, or none that can be used: the defaults then serve.
std::optional<GpuTuning> saved_tuning(const std::string& key);
void save_tuning(const std::string& key, const GpuTuning& tuning);

std::string tuning_text(const GpuTuning& tuning);

}  // namespace feldspar
