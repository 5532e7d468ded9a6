#pragma once

#include <optional>
#include <string_view>

namespace feldspar {

/// For a unit of length in any usual spelling; empty for anything else.
std::optional<double> millimetres_per(std::string_view unit);

}  // namespace feldspar
