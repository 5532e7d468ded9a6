#pragma once

#include <functional>
#include <optional>

#include "recon/base/error.h"

namespace feldspar {

/// What `work` throws, in words for the user; empty if it succeeds.
std::optional<Error> error_of(const std::function<void()>& work);

void print_error(const Error& error);
int exit_status(ErrorKind kind);

}  // namespace feldspar
