#pragma once

#include "recon/io/recipes/recipe.h"
#include "recon/scan/scan.h"

// A scanner's geometry and corrections under a name: recipes in this user's folder, to be given to
// apply_template() with their geometry lent.
namespace feldspar {

/// Sorted.
std::vector<std::string> preset_names();
/// Whatever the name's letter case. Throws an input error that lists the presets if there is none.
std::filesystem::path preset_file(const std::string& name);
/// Without its scan, files and grid. It replaces a preset of that name.
void save_preset(const std::string& name, const Recipe& recipe, const ScanFacts& facts);

}  // namespace feldspar
