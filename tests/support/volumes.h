#pragma once

#include <functional>
#include <memory>

#include "recon/volume/volume.h"

namespace feldspar {

/// `value` at the centre of every voxel.
std::shared_ptr<Volume> volume_from(const Grid& grid, const std::function<double(Vec3)>& value);

}  // namespace feldspar
