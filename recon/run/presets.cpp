#include "recon/run/presets.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "recon/base/os/host.h"
#include "recon/base/text.h"
#include "recon/catalogue/option_table.h"

namespace feldspar {
namespace {

fs::path presets_folder() { return state_folder() / "presets"; }

std::optional<std::string> known_as(std::string_view name) {
  for (const std::string& known : preset_names()) {
    if (lower_case(known) == lower_case(trimmed(name))) return known;
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::string> preset_names() {
  std::vector<std::string> names;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(presets_folder(), absent)) {
    if (entry.path().extension() == ".toml") names.push_back(path_text(entry.path().stem()));
  }
  std::ranges::sort(names, {}, lower_case);
  return names;
}

fs::path preset_file(const std::string& name) {
  if (const auto known = known_as(name)) return presets_folder() / to_path(*known + ".toml");
  const std::vector<std::string> names = preset_names();
  throw input_error(fmt::format("There is no preset called \"{}\".", name),
                    names.empty() ? "Save one from the window's Scan menu."
                                  : fmt::format("Choose from: {}.", fmt::join(names, ", ")));
}

void save_preset(const std::string& name, const Recipe& recipe, const ScanFacts& facts) {
  const std::string own = known_as(name).value_or(std::string(trimmed(name)));
  if (own.empty() || own.starts_with('.') ||
      own.find_first_of("/\\:*?\"<>|") != std::string::npos) {
    throw input_error(fmt::format("\"{}\" cannot name a preset.", name),
                      "Leave out / \\ : * ? \" < > | and a dot at the start.");
  }
  Recipe preset{.scan = presets_folder(), .options = recipe.options, .output = recipe.output};
  if (facts.detector_pixels) preset.made_for_pixels = facts.detector_pixels->value;
  for (const OptionSpec& spec : option_table()) {
    if (spec.group == "grid" || spec.type == OptionType::path || spec.type == OptionType::paths)
      spec.store(preset.options, spec.get({}));
  }
  std::error_code reported_by_saving;
  fs::create_directories(presets_folder(), reported_by_saving);
  save_recipe(presets_folder() / to_path(own + ".toml"), preset);
}

}  // namespace feldspar
