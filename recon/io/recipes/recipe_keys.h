#pragma once

#include "recon/catalogue/option_table.h"
#include "recon/io/input_file.h"
#include "recon/io/recipes/recipe.h"

namespace feldspar {

inline constexpr std::string_view version_key = "format-version";
inline constexpr int recipe_version = 1;

/// A line of a recipe: the scan, an entry of the option table, or how the volume is stored.
struct RecipeKey {
  std::string_view name;
  std::string_view table;
  std::string help;
  bool holds_paths = false;
  std::function<OptionValue(const Recipe&)> get;
  /// Throws an input error for an impossible value.
  std::function<void(Recipe&, const OptionValue&)> set;
  /// Read but not written: it is for looking into one run, and would slow down every repeat.
  bool passing = false;
};

const std::vector<RecipeKey>& recipe_keys();
/// Throws an input error that suggests the nearest key.
const RecipeKey& recipe_key(std::string_view name);

void change_paths(OptionValue& value, const std::function<fs::path(const fs::path&)>& change);

/// TOML holds only UTF-8, and a file's name may be any bytes. So a stray byte B is stored as the
/// private-use character U+EF00 + B.
std::string with_stray_bytes_escaped(std::string_view text);
std::string with_stray_bytes_restored(std::string_view text);

}  // namespace feldspar
