#pragma once

#include <vector>

#include "recon/options/option_table.h"

// Two groups of the option table.
namespace feldspar {

std::vector<OptionSpec> reduction_options();
std::vector<OptionSpec> correction_options();

}  // namespace feldspar
