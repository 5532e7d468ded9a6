#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>

namespace feldspar {

/// What a container or a batch job allows. On other systems than Linux nothing is limited.
struct GroupLimits {
  static constexpr std::int64_t unlimited = std::numeric_limits<std::int64_t>::max();

  std::int64_t memory_bytes = unlimited;
  std::int64_t available_bytes = unlimited;  ///< The page cache counts as free.
  std::int64_t processors = unlimited;       ///< By a quota or a set, for the whole group.
};

/// The tightest of this process's control groups and those above them, of version 1 and 2 alike.
/// `root` holds proc and sys.
GroupLimits group_limits(const std::filesystem::path& root = "/");

}  // namespace feldspar
