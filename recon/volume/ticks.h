#pragma once

#include <vector>

#include "recon/volume/histogram.h"

// Round numbers for axes and scale bars.
namespace feldspar {

/// The decimals needed to tell apart numbers that differ by `step`.
int decimals_for(double step);
/// The largest of 1, 2 or 5 times a power of ten that is not above `value`.
double round_step_below(double value);

/// The multiples of `step` within `range`.
std::vector<double> ticks_within(ValueRange range, double step);
/// `range`, widened about its value if it is a single one.
ValueRange with_width(ValueRange range);

}  // namespace feldspar
