#pragma once

#include "recon/scan/projection_source.h"

namespace feldspar {

/// The entries of a profile for each voxel of radius.
inline constexpr int ring_samples = 2;

/// Thin rings can be told from a slope of the object, and wide ones only from a level stretch.
enum class RingWidth { thin, wide };

/// The error at each of `radii` distances from the slice's middle. `level` is the main material's
/// value.
std::vector<float> ring_profile(const Image& slice, int radii, float level, RingWidth width);

}  // namespace feldspar
