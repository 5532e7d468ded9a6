#pragma once

#include "recon/preprocess/pixel_math.h"

// The detailed profile runs preprocessing as three passes, to time each: line_integral(),
// corrected(), and then the usual pass with nothing left to do but weight and pad.
namespace feldspar {

/// For rows of float32 that the first two passes have made.
inline Preprocessing weighting_only(Preprocessing whole) {
  whole.intensity = {.columns = whole.intensity.columns};
  return whole;
}

}  // namespace feldspar
