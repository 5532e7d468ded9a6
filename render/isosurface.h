#pragma once

#include <filesystem>
#include <stop_token>

#include "recon/volume/slicing.h"

namespace feldspar {

/// Writes the surface around the readable voxels above `level` as binary STL, in mm and at full
/// resolution. It is closed where the edge of the voxels cuts it. Memory stays at a few slices.
/// Returns the number of triangles; a failure leaves `path` as it was.
std::int64_t write_isosurface(const Voxels& voxels, double level, const std::filesystem::path& path,
                              const std::stop_token& stop = {});

}  // namespace feldspar
