#pragma once

#include "recon/check/geometry_doubt.h"

namespace feldspar {

/// A doubt if the picture jumps between neighbouring views, far more than their angles explain.
std::optional<Doubt> order_doubt(const Job& job, const Sinograms& sinograms);

}  // namespace feldspar
