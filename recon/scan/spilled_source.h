#pragma once

#include <memory>

#include "recon/scan/projection_source.h"

namespace feldspar {

/// For images that can only be read whole: keeps each in a temporary file once it has been decoded,
/// so that later slabs read just their rows. `source` itself if no disk has room to spare.
std::shared_ptr<const ProjectionSource> spilled(std::shared_ptr<const ProjectionSource> source);

}  // namespace feldspar
