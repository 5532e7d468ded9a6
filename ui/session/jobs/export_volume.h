#pragma once

#include <functional>
#include <optional>
#include <stop_token>

#include "recon/volume/slicing.h"
#include "ui/session/jobs/result.h"

namespace feldspar {

struct ExportRequest {
  std::filesystem::path file;
  OutputOptions output;
  std::optional<Bounds> region;  ///< Empty is the whole volume.
  std::optional<std::int64_t> memory_limit_bytes;
};

/// Writes the volume, and beside it the recipe that makes that file again. `progress` gets the
/// share that is done. Returns what the file could not hold.
Notes export_volume(const Result& result, const ExportRequest& request,
                    const std::stop_token& stop = {},
                    const std::function<void(double)>& progress = {});

}  // namespace feldspar
