#pragma once

#include <array>
#include <filesystem>
#include <stop_token>

#include "recon/scan/projection_source.h"

namespace feldspar {

/// Writes view_0000.tif and so on into a folder that appears when all are there. It replaces one
/// that holds only such files. Pixels keep their type.
void write_projection_folder(const std::filesystem::path& target, const ProjectionSource& source,
                             const std::stop_token& stop = {});

/// Writes one .mha file, centred on (0, 0) as write_rtk_geometry() expects. Replaces `file`.
void write_projection_stack(const std::filesystem::path& file, const ProjectionSource& source,
                            std::array<double, 2> pixel_mm, const std::stop_token& stop = {});

}  // namespace feldspar
