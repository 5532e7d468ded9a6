#pragma once

#include <span>
#include <vector>

#include "recon/base/os/file.h"

namespace feldspar {

/// The scans that `places` are or hold, up to four folders down, without `output_folder` and what
/// Feldspar has made. What cannot be looked into is listed too, so that opening it says why; so is
/// a place that holds no scan, unless it `may_be_empty`.
std::vector<fs::path> find_scans(std::span<const fs::path> places, const fs::path& output_folder,
                                 bool may_be_empty);

}  // namespace feldspar
