#pragma once

#include <span>

#include "recon/methods/iterative/joseph.h"

namespace feldspar {

/// One detector row, with a ray in each vector lane.
void project_row(const float* volume, VolumeShape shape, const ViewRays& view, int row,
                 std::span<float> out);

}  // namespace feldspar
