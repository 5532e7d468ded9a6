#pragma once

#include "recon/io/recipes/recipe.h"
#include "recon/scan/scan.h"

namespace feldspar {

/// Gives a scan's recipe the way of working of `pattern`: filter, corrections and voxel type, and
/// the grid unless it states its own. With
/// `lend_geometry`, a scan that states no distances or pixel size takes those too.
void apply_template(const Recipe& pattern, bool lend_geometry, const Scan& scan, Recipe& recipe);

/// Throws if the scan needs the pattern's geometry, and that is for images of another size.
void check_lendable(const Recipe& pattern, const ScanFacts& facts);

}  // namespace feldspar
