#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace feldspar {

/// A folder on a disk where File::temporary() works and `bytes` are free: the temporary one, or
/// else the user's state folder, since many systems keep the first in memory.
std::optional<std::filesystem::path> scratch_folder(std::int64_t bytes);

}  // namespace feldspar
