#pragma once

#include <filesystem>

#include "recon/geometry/geometry.h"

namespace feldspar {

/// ASTRA's cone_vec, or parallel3d_vec if the first vector of each line has unit length: 12 numbers
/// a view, in mm. The file does not state the detector's size.
Geometry read_astra_vectors(const std::filesystem::path& file);

/// Replaces `file`.
void write_astra_vectors(const std::filesystem::path& file, const Geometry& geometry);

}  // namespace feldspar
