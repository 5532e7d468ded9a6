#include "recon/run/recipe_template.h"

#include <fmt/format.h>

#include <algorithm>

#include "recon/base/error.h"
#include "recon/catalogue/option_table.h"

namespace feldspar {

void check_lendable(const Recipe& pattern, const ScanFacts& facts) {
  const auto [columns, rows] = pattern.made_for_pixels;
  if (columns == 0 || !pattern.options.pixel_mm || missing_options(facts).empty() ||
      !facts.detector_pixels || facts.detector_pixels->value == pattern.made_for_pixels)
    return;
  throw input_error(
      fmt::format(
          "The preset's geometry is for images of {} × {} pixels, but this scan's have {} × {}.",
          columns, rows, facts.detector_pixels->value[0], facts.detector_pixels->value[1]),
      "Its pitch and offsets do not hold for another binning or crop. Type this scan's geometry, "
      "and save that as another preset.");
}

void apply_template(const Recipe& pattern, bool lend_geometry, const Scan& scan, Recipe& recipe) {
  Options& options = recipe.options;
  const bool lend = lend_geometry && !missing_options(describe(scan, options)).empty();
  if (lend) check_lendable(pattern, describe(scan, options));
  const auto is_stated_grid = [&](const OptionSpec& spec) {
    return spec.group == "grid" && spec.get(options) != spec.get({});
  };
  const bool own_grid = std::ranges::any_of(option_table(), is_stated_grid);
  for (const OptionSpec& spec : option_table()) {
    if (own_grid && spec.group == "grid") continue;
    const OptionValue value = spec.get(pattern.options);
    // "Estimate it" is a way of working, even for a value that belongs to one scan.
    const bool estimate = spec.allows_auto && std::holds_alternative<std::string>(value);
    const bool lent = lend && spec.group == find_option("pixel")->group &&
                      spec.type != OptionType::path && spec.get(options) == spec.get({});
    if (!spec.per_scan || estimate || lent) spec.store(options, value);
  }
  recipe.output = pattern.output;
  recipe.output.overwrite = false;
}

}  // namespace feldspar
