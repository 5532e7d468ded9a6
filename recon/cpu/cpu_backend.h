#pragma once

#include "recon/methods/backend.h"

namespace feldspar {

std::unique_ptr<Backend> make_cpu_backend();

/// The widest vector instructions that both this processor and the kernels have, such as "AVX2".
std::string simd_level();

}  // namespace feldspar
