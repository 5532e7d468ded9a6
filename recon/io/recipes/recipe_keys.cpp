#include "recon/io/recipes/recipe_keys.h"

#include <fmt/ranges.h>
#include <utf8.h>

#include <algorithm>
#include <numeric>

#include "recon/base/text.h"

namespace feldspar {
namespace {

Error impossible(std::string_view name, std::string_view wanted) {
  return input_error(fmt::format("That is not a possible value of {}.", name),
                     fmt::format("Give {}.", wanted));
}

RecipeKey scan_key() {
  return {.name = "scan",
          .help = "Folder, stack or scanner's file. Paths are relative to this file.",
          .holds_paths = true,
          .get = [](const Recipe& recipe) { return path_text(recipe.scan); },
          .set =
              [](Recipe& recipe, const OptionValue& value) {
                const auto* text = std::get_if<std::string>(&value);
                if (text == nullptr) throw impossible("scan", "a path in quotes");
                recipe.scan = to_path(*text);
              }};
}

RecipeKey option_key(const OptionSpec& spec) {
  std::string help(spec.help);
  if (!spec.unit.empty()) help += fmt::format(" [{}]", spec.unit);
  if (!spec.choices.empty()) help += fmt::format(" [{}]", fmt::join(spec.choices, ", "));
  return {.name = spec.name,
          .table = spec.group,
          .help = help,
          .holds_paths = spec.type == OptionType::path || spec.type == OptionType::paths,
          .get = [&spec](const Recipe& recipe) { return spec.get(recipe.options); },
          .set = [&spec](Recipe& recipe,
                         const OptionValue& value) { set_option(recipe.options, spec, value); },
          .passing = spec.name == "detailed-profile"};
}

RecipeKey type_key() {
  const auto get = [](const Recipe& recipe) -> OptionValue {
    if (!recipe.output.type) return {};
    return std::string(sample_type_names[static_cast<int>(*recipe.output.type)]);
  };
  const auto set = [](Recipe& recipe, const OptionValue& value) {
    const auto* text = std::get_if<std::string>(&value);
    const auto found = std::ranges::find(sample_type_names, text ? lower_case(*text) : "");
    if (found == sample_type_names.end()) {
      throw impossible("type", fmt::format("one of {}", fmt::join(sample_type_names, ", ")));
    }
    recipe.output.type = static_cast<SampleType>(found - sample_type_names.begin());
  };
  return {"type", "storage", std::string(type_help), false, get, set};
}

std::span<double> numbers_in(double& number) { return {&number, 1}; }
std::span<double> numbers_in(std::span<double> numbers) { return numbers; }

/// Empty if the value is neither numbers nor text that lists some.
Numbers given_numbers(const OptionValue& value) {
  if (const auto* numbers = std::get_if<Numbers>(&value)) return *numbers;
  const auto* text = std::get_if<std::string>(&value);
  if (text == nullptr) return {};
  Numbers numbers;
  for (const std::string_view word : split(*text, text->find(';') == text->npos ? ", " : "; ")) {
    const std::optional<double> number = parse_number(word);
    if (!number) return {};
    numbers.push_back(*number);
  }
  return numbers;
}

template <typename Value>
RecipeKey numbers_key(std::string_view name, std::optional<Value> OutputOptions::* member,
                      std::string_view help) {
  const auto get = [=](const Recipe& recipe) -> OptionValue {
    std::optional<Value> value = recipe.output.*member;
    if (!value) return {};
    const std::span<double> numbers = numbers_in(*value);
    return Numbers(numbers.begin(), numbers.end());
  };
  const auto set = [=](Recipe& recipe, const OptionValue& value) {
    const std::span<double> numbers = numbers_in((recipe.output.*member).emplace());
    const Numbers given = given_numbers(value);
    if (given.size() != numbers.size()) {
      throw impossible(name, with_noun(numbers.size(), "number"));
    }
    std::ranges::copy(given, numbers.begin());
  };
  return {name, "storage", std::string(help), false, get, set};
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

const std::vector<RecipeKey>& recipe_keys() {
  static const std::vector<RecipeKey> keys = [] {
    std::vector<RecipeKey> all{scan_key()};
    for (const OptionSpec& spec : option_table()) all.push_back(option_key(spec));
    all.push_back(type_key());
    all.push_back(numbers_key("range", &OutputOptions::range, range_help));
    all.push_back(numbers_key("water", &OutputOptions::water_attenuation, water_help));
    all.push_back(numbers_key("water-ball", &OutputOptions::water_ball_mm, water_ball_help));
    return all;
  }();
  return keys;
}

const RecipeKey& recipe_key(std::string_view name) {
  const RecipeKey& nearest = *std::ranges::min_element(
      recipe_keys(), {}, [&](const RecipeKey& key) { return edit_distance(name, key.name); });
  if (nearest.name == name) return nearest;
  const bool close = 2 * edit_distance(name, nearest.name) <= name.size();
  throw input_error(fmt::format("There is no setting named \"{}\".", name),
                    close ? fmt::format("Did you mean \"{}\"?", nearest.name)
                          : "The keys are the flags in `feldspar reconstruct --help`.");
}

void change_paths(OptionValue& value, const std::function<fs::path(const fs::path&)>& change) {
  const auto apply = [&](std::string& text) {
    if (!text.empty()) text = path_text(change(to_path(text)));
  };
  if (auto* text = std::get_if<std::string>(&value)) apply(*text);
  if (auto* texts = std::get_if<std::vector<std::string>>(&value)) {
    std::ranges::for_each(*texts, apply);
  }
}

std::string with_stray_bytes_escaped(std::string_view text) {
  std::string result;
  for (std::size_t at = utf8::find_invalid(text); at != text.npos; at = utf8::find_invalid(text)) {
    utf8::append(0xEF00U + static_cast<std::uint8_t>(text[at]), result.append(text.substr(0, at)));
    text.remove_prefix(at + 1);
  }
  return result.append(text);
}

std::string with_stray_bytes_restored(std::string_view text) {
  std::string result;
  for (const char32_t letter : utf8::utf8to32(text)) {
    if (letter >= 0xEF80 && letter <= 0xEFFF) {
      result += static_cast<char>(letter);
    } else {
      utf8::append(letter, result);
    }
  }
  return result;
}

}  // namespace feldspar
