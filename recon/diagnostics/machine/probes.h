#pragma once

#include <filesystem>
#include <stop_token>

#include "recon/diagnostics/machine/machine.h"

// Each takes about a second, and fills in its part of the ceilings.
namespace feldspar {

/// Writes, reads and removes a file in `folder`, past the page cache. Throws if it cannot write.
void probe_disk(Ceilings& ceilings, const std::filesystem::path& folder,
                const std::stop_token& stop);
void probe_memory(Ceilings& ceilings);
void probe_cpu(Ceilings& ceilings, const std::stop_token& stop);
void probe_gpu(Ceilings& ceilings, const std::stop_token& stop);

}  // namespace feldspar
