#pragma once

#include <optional>

#include "recon/cuda/fbp/backprojection.h"

namespace feldspar {

/// The tiles that any block of `volume` needs, with runs of `slices` voxels. Empty if the geometry
/// is not upright, or its voxels are too coarse for tiles to pay or to fit.
std::optional<TileShape> tile_shape_for(const SlabProjection& volume, int slices,
                                        std::size_t most_shared_bytes);

}  // namespace feldspar
