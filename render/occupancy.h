#pragma once

#include "render/shot.h"

namespace feldspar {

/// Two numbers for each of a volume's blocks: how many blocks away the nearest is that reaches
/// `level`, and how full of material its surroundings are, from 0 to 1. What is not `kept` is
/// empty.
std::vector<float> occupancy_of(const ReducedVolume& volume, double level,
                                std::span<const HalfSpace> kept);

}  // namespace feldspar
