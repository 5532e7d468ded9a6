#pragma once

#include "render/shot.h"
#include "ui/viewer/view_data.h"

namespace feldspar {

/// A volume as fine as the graphics card and the free memory hold it, or `coarser` times less so.
std::shared_ptr<const ReducedVolume> scene_copy(const ViewData& data, const Histogram& histogram,
                                                int coarser, const std::stop_token& stop);

}  // namespace feldspar
