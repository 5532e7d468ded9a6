#pragma once

#include <string>

// This system's names for open_library().
namespace feldspar {

std::string cuda_driver_library();
std::string nvml_library();
std::string cufft_library(int major_version);

}  // namespace feldspar
