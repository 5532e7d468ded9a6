#pragma once

#include <string>
#include <vector>

namespace feldspar {

/// Starts this program again with other arguments, waits, and returns its exit status.
int run_this_program(std::vector<std::string> arguments);

}  // namespace feldspar
