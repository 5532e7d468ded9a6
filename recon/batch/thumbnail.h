#pragma once

#include <string>

#include "recon/io/volumes/volume_file.h"

namespace feldspar {

/// The three slices through the volume's middle, side by side, as a PNG in base 64.
std::string thumbnail_of(const VolumeFile& volume);

}  // namespace feldspar
