#pragma once

#include "recon/methods/iterative/problem.h"

namespace feldspar {

/// A view's line integrals on the problem's detector, from the problem's `rows` of the job's. Above
/// and below the detector the object is taken to go on unchanged, and beside it to be round.
Image on_detector_of(const Problem& problem, const Job& job, const Image& rows, int view);

}  // namespace feldspar
