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
  std::optional<Bounds> region;  ///< In the aligned part's frame. Empty is the whole volume.
  std::optional<std::int64_t> memory_limit_bytes;
};

/// Whether an export holds new voxels, along the aligned part's axes.
bool is_resampled(const Result& result);

/// Writes the volume, and beside it the recipe that makes that file again. `progress` gets the
/// share that is done. Returns what the file could not hold.
Notes export_volume(const Result& result, const ExportRequest& request,
                    const std::stop_token& stop = {},
                    const std::function<void(double)>& progress = {});

/// The voxels as they are, whatever their alignment.
void export_unaligned(Result result, const std::filesystem::path& file,
                      const std::stop_token& stop);

}  // namespace feldspar
