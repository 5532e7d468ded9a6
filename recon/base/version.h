#pragma once

#include <string_view>

namespace feldspar {

std::string_view program_version();

}  // namespace feldspar
