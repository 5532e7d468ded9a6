#pragma once

#include "recon/preprocess/intensity.h"
#include "recon/scan/source_filter.h"

namespace feldspar {

/// The standard deviation of a line integral through air. Behind the object it is taken to grow as
/// photon noise does.
float noise_in_air(const Image& integrals);

/// Finished line integrals, through a bilateral filter of five pixels along rows and then along
/// columns. Neighbours count less as they differ more, and not at all past `reach_in_air`.
SharedSource denoised(SharedSource source, Intensity intensity, float reach_in_air);

}  // namespace feldspar
