#pragma once

#include "recon/trajectories/coverage.h"

namespace feldspar {

/// From 0 to 2, such that the weights of a ray and its opposite add up to 2.
double redundancy_weight(const Coverage& coverage, int view, double fan);

}  // namespace feldspar
