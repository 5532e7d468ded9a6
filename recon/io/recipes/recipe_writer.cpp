#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <sstream>
#include <utility>

#include "recon/base/text.h"
#include "recon/io/recipes/recipe_keys.h"

namespace feldspar {
namespace {

/// Relative where the two belong together, so that they can be moved together.
fs::path as_seen_from(const fs::path& folder, const fs::path& path) {
  constexpr int most_steps_up = 2;
  std::error_code ignored;
  // Only the folder is resolved: a link to a metadata file has its images beside the link.
  const fs::path named = without_final_slash(fs::absolute(path).lexically_normal());
  fs::path whole = fs::weakly_canonical(named.parent_path(), ignored) / named.filename();
  fs::path relative = whole.lexically_relative(folder);
  const auto steps_up = std::ranges::count(relative, "..");
  const bool through_root = steps_up + 1 >= std::ranges::distance(folder);
  return relative.empty() || steps_up > most_steps_up || through_root ? whole : relative;
}

std::string written(const toml::node& node) {
  std::ostringstream text;
  text << toml::toml_formatter(
      node, toml::format_flags::allow_unicode_strings | toml::format_flags::indent_array_elements);
  return text.str();
}

/// Empty if the value is not set.
std::string toml_text(const OptionValue& value) {
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
  if (const auto* text = std::get_if<std::string>(&value)) {
    return text->empty() ? "" : written(toml::value(with_stray_bytes_escaped(*text)));
  }
  if (const auto* numbers = std::get_if<std::vector<double>>(&value)) {
    if (numbers->size() <= 1) return fmt::format("{}", fmt::join(*numbers, ""));
    return fmt::format("[{}]", fmt::join(*numbers, ", "));
  }
  const auto* texts = std::get_if<std::vector<std::string>>(&value);
  if (texts == nullptr || texts->empty()) return "";
  toml::array list;
  for (const std::string& text : *texts) list.push_back(with_stray_bytes_escaped(text));
  return written(list);
}

std::string comment(std::string_view text) {
  constexpr std::size_t width = 98;
  std::string lines;
  std::string line = "#";
  for (const std::string_view word : split(text, " \n")) {
    if (line.size() + word.size() >= width) lines += std::exchange(line, "#") + '\n';
    line += fmt::format(" {}", word);
  }
  return lines + line + '\n';
}

}  // namespace

Recipe recipe_of_copy(Recipe recipe, OutputOptions output, const Notes& notes) {
  if (output.given_hounsfield) {
    output.water_attenuation = recipe.output.water_attenuation;
    output.water_ball_mm = recipe.output.water_ball_mm;
  }
  recipe.output = output;
  std::ranges::copy(volume_warnings(notes), std::back_inserter(recipe.warnings));
  return recipe;
}

SideFile recipe_beside(const fs::path& output) {
  return {recipe_path_for(output), "# A Feldspar recipe."};
}

void save_recipe(const fs::path& file, const Recipe& recipe) {
  std::error_code ignored;
  const fs::path folder = fs::weakly_canonical(fs::absolute(file).parent_path(), ignored);
  std::string text = fmt::format(
      "# A Feldspar recipe. `feldspar reconstruct THIS_FILE -o OUT` follows it; flags override "
      "it.\n"
      "# A key behind # is left to the scan's files or to its default.\n{} = {}\n",
      version_key, recipe_version);
  if (!recipe.self_check.empty())
    text += fmt::format("{} = {}\n", self_check_key, toml_text(recipe.self_check));
  if (const auto [columns, rows] = recipe.made_for_pixels; columns > 0)
    text += fmt::format("{} = [{}, {}]\n", made_for_key, columns, rows);
  if (!recipe.warnings.empty()) {
    text += fmt::format("# Why the volume may be wrong.\n{} = {}\n", warnings_key,
                        toml_text(recipe.warnings));
  }
  std::vector<std::string_view> tables;
  for (const RecipeKey& key : recipe_keys()) {
    if (std::ranges::find(tables, key.table) == tables.end()) tables.push_back(key.table);
  }
  for (const std::string_view table : tables) {
    if (!table.empty()) text += fmt::format("\n[{}]\n", table);
    for (const RecipeKey& key : recipe_keys()) {
      if (key.table != table || key.passing) continue;
      OptionValue value = key.get(recipe);
      if (key.holds_paths) {
        change_paths(value, [&](const fs::path& path) { return as_seen_from(folder, path); });
      }
      const std::string setting = toml_text(value);
      text += comment(key.help);
      text += setting.empty() ? fmt::format("# {} =\n", key.name)
                              : fmt::format("{} = {}\n", key.name, setting);
    }
  }
  replace_file(file, text);
}

}  // namespace feldspar
