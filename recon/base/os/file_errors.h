#pragma once

#include "recon/base/os/file.h"

// What file.cpp and each system's half of File share.
namespace feldspar {

/// `error_number` is errno, or on Windows GetLastError().
bool means_disk_is_full(int error_number);

Error truncated_file(ErrorKind kind, const File& file);

}  // namespace feldspar
