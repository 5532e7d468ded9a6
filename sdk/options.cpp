#include <fmt/ranges.h>

#include "recon/io/recipes/recipe_keys.h"
#include "recon/run/presets.h"
#include "recon/run/recipe_template.h"
#include "sdk/internals.h"

namespace feldspar::v1 {
namespace {

/// The one key of a recipe that is no option.
constexpr std::string_view scan_key = "scan";
/// The one option that is no key of a recipe.
constexpr std::string_view preset_key = "preset";

}  // namespace

Options& Options::set(std::string_view name, std::string_view text) {
  with_public_errors([&] {
    if (name == scan_key) throw input_error("The scan is not an option.", "Use Scan::open().");
    Recipe trial;
    if (name == preset_key) {
      preset_file(std::string(text));
    } else {
      recipe_key(name).set(trial, std::string(text));
    }
    texts_[std::string(name)] = text;
  });
  return *this;
}

Options& Options::set(std::string_view name, double number) { return set(name, {number}); }

Options& Options::set(std::string_view name, std::initializer_list<double> numbers) {
  return set(name, fmt::to_string(fmt::join(numbers, " ")));
}

std::vector<std::string> Options::names() {
  std::vector<std::string> names{std::string(preset_key)};
  for (const RecipeKey& key : recipe_keys()) {
    if (key.name != scan_key) names.emplace_back(key.name);
  }
  return names;
}

void Internals::apply(const Options& options, Recipe& recipe) {
  for (const auto& [name, text] : options.texts_) {
    if (name != preset_key) recipe_key(name).set(recipe, text);
  }
}

void Internals::apply_preset(const Options& options, const feldspar::Scan& scan, Recipe& recipe) {
  const auto name = options.texts_.find(std::string(preset_key));
  if (name == options.texts_.end()) return;
  apply_template(load_recipe(preset_file(name->second)), true, scan, recipe);
  apply(options, recipe);
}

feldspar::Options engine_options(const Options& options) {
  Recipe recipe;
  Internals::apply(options, recipe);
  return recipe.options;
}

}  // namespace feldspar::v1
