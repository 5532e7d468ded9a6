#pragma once

#include <vector>

#include "recon/options/option_table.h"

namespace feldspar {

std::vector<OptionSpec> method_options();

}  // namespace feldspar
