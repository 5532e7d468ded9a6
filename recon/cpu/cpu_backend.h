#pragma once

#include "recon/methods/backend.h"
#include "recon/methods/iterative/operators.h"

namespace feldspar {

std::unique_ptr<Backend> make_cpu_backend();

/// The widest vector instructions that both this processor and the kernels have, such as "AVX2".
std::string simd_level();

std::unique_ptr<Operators> make_cpu_operators(Recorder& recorder, const std::stop_token& stop);

}  // namespace feldspar
