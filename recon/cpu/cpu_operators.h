#pragma once

#include "recon/methods/iterative/operators.h"

namespace feldspar {

std::unique_ptr<Operators> make_cpu_operators(Recorder& recorder, const std::stop_token& stop);

}  // namespace feldspar
