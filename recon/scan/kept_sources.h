#pragma once

#include <cstdint>
#include <memory>

#include "recon/scan/projection_source.h"

namespace feldspar {

/// Keeps, for each view, the rows last read and some around them, within `budget_bytes` in all.
/// A codec that decodes whole images then does so once, if they all fit.
std::shared_ptr<const ProjectionSource> with_row_cache(
    std::shared_ptr<const ProjectionSource> source, std::int64_t budget_bytes);

/// For images that can only be read whole: keeps each in a temporary file once it has been decoded,
/// so that later slabs read just their rows. `source` itself if no disk has room to spare.
std::shared_ptr<const ProjectionSource> spilled(std::shared_ptr<const ProjectionSource> source);

}  // namespace feldspar
