#pragma once

#include <functional>
#include <vector>

#include "recon/base/os/file.h"

namespace feldspar {

/// Writes one gzip stream of `count` pieces, which are fetched and compressed in parallel.
void write_gzip(const File& file, std::int64_t count,
                const std::function<std::vector<std::byte>(std::int64_t)>& piece);

}  // namespace feldspar
