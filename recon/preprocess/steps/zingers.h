#pragma once

#include "recon/options/options.h"
#include "recon/scan/source_filter.h"

namespace feldspar {

/// Gives a pixel the median of its eight neighbours if it is `percent` brighter than seven of them.
/// Specks of one or two pixels go; a bright line, such as a crack, stays. Null stays null.
SharedSource without_zingers(SharedSource source, InputKind kind, double percent);

}  // namespace feldspar
