#pragma once

#include "recon/run/failures.h"

namespace feldspar {

void print_error(const Error& error);
int exit_status(ErrorKind kind);

}  // namespace feldspar
