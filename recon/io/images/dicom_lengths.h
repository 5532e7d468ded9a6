#pragma once

#include "recon/io/input_file.h"

namespace feldspar {

/// Throws if an element claims more bytes than the file has left. GDCM would first set them all
/// aside.
void require_sound_lengths(const fs::path& path);

}  // namespace feldspar
