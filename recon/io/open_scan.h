#pragma once

#include <filesystem>

#include "recon/scan/scan.h"

namespace feldspar {

/// Opens a folder of images, a 3D stack, a scanner's metadata file or a recipe's scan, with the
/// geometry, flat and dark files that `options` names. Reads headers, not pixels.
///
/// A recipe's own options are the caller's to apply: start from recipe_for(path).
Scan open_scan(const std::filesystem::path& path, const Options& options = {});

}  // namespace feldspar
