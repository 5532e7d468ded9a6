#pragma once

#include "recon/options/options.h"

namespace feldspar {

bool removes_rings(const Options& options);

}  // namespace feldspar
