#pragma once

#include <functional>
#include <optional>

#include "recon/base/error.h"

namespace feldspar {

/// What `work` throws, in words for the user; empty if it succeeds.
std::optional<Error> error_of(const std::function<void()>& work);

}  // namespace feldspar
