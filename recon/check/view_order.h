#pragma once

#include "recon/check/geometry_doubt.h"

namespace feldspar {

/// A doubt if the picture jumps between neighbouring views, far more than their angles explain.
std::optional<Doubt> order_doubt(const Job& job, const Sinograms& sinograms);

/// A doubt if the angles close a turn, but the last view does not lead back to the first. It shows
/// a scan that was cut short also where too few of its rays are opposite to try another arc.
std::optional<Doubt> open_turn_doubt(const Job& job, const Sinograms& sinograms);

}  // namespace feldspar
