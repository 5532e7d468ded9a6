#pragma once

#include "recon/trajectories/coverage.h"

namespace feldspar {

/// From 0 to 2, such that the weights of all measurements of a ray, from both ends, add up to 2.
double redundancy_weight(const Coverage& coverage, int view, double fan);

}  // namespace feldspar
