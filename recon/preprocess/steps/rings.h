#pragma once

#include <stop_token>
#include <vector>

#include "recon/scan/projection_source.h"

namespace feldspar {

/// Each pixel's own error, from the line integrals of the mean view.
///
/// Turning smears the object along the rows, so a pixel's error is its distance from a smooth curve
/// through its row. The curve is made of overlapping parabolas. One that fits much worse than its
/// neighbours spans a true edge, such as that of a centred cylinder, and is not used.
std::vector<float> ring_map(const Image& mean_integrals, double width_px,
                            const std::stop_token& stop);

}  // namespace feldspar
