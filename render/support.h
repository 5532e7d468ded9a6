#pragma once

#include <stop_token>

#include "recon/volume/slicing.h"

namespace feldspar {

/// The value of air, or of the mask: the lower middle one of the eight corners.
float background_of(const Voxels& voxels);

/// Around all voxels that differ from that; around the whole grid if there are none.
Bounds support_of(const Voxels& voxels, const std::stop_token& stop = {});

}  // namespace feldspar
