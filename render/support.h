#pragma once

#include <stop_token>

#include "recon/volume/slicing.h"

namespace feldspar {

/// Around all voxels that are not zero; around the whole grid if there are none.
Bounds support_of(const Voxels& voxels, const std::stop_token& stop = {});

}  // namespace feldspar
