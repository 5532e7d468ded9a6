#include <fmt/ranges.h>

#include "recon/io/recipes/recipe_keys.h"
#include "sdk/internals.h"

namespace feldspar::v1 {
namespace {

/// The one key of a recipe that is no option.
constexpr std::string_view scan_key = "scan";

}  // namespace

Options& Options::set(std::string_view name, std::string_view text) {
  with_public_errors([&] {
    if (name == scan_key) throw input_error("The scan is not an option.", "Use Scan::open().");
    Recipe trial;
    recipe_key(name).set(trial, std::string(text));
    texts_[std::string(name)] = text;
  });
  return *this;
}

Options& Options::set(std::string_view name, double number) { return set(name, {number}); }

Options& Options::set(std::string_view name, std::initializer_list<double> numbers) {
  return set(name, fmt::to_string(fmt::join(numbers, " ")));
}

std::vector<std::string> Options::names() {
  std::vector<std::string> names;
  for (const RecipeKey& key : recipe_keys()) {
    if (key.name != scan_key) names.emplace_back(key.name);
  }
  return names;
}

void Internals::apply(const Options& options, Recipe& recipe) {
  for (const auto& [name, text] : options.texts_) recipe_key(name).set(recipe, text);
}

feldspar::Options engine_options(const Options& options) {
  Recipe recipe;
  Internals::apply(options, recipe);
  return recipe.options;
}

}  // namespace feldspar::v1
