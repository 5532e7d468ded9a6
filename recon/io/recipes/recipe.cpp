#include "recon/io/recipes/recipe.h"

#include <toml++/toml.h>

#include <algorithm>
#include <set>

#include "recon/base/text.h"
#include "recon/io/recipes/recipe_keys.h"

namespace feldspar {
namespace {

/// Nothing if the node is of a kind that no option has.
std::optional<OptionValue> value_of(const toml::node& node) {
  if (const auto* flag = node.as_boolean()) return flag->get();
  if (const auto* text = node.as_string()) return with_stray_bytes_restored(text->get());
  if (node.is_number()) return std::vector{node.value_or(0.0)};
  const toml::array* list = node.as_array();
  if (list == nullptr) return std::nullopt;
  if (list->empty()) return OptionValue{};
  std::vector<double> numbers;
  std::vector<std::string> texts;
  for (const toml::node& item : *list) {
    if (item.is_number()) numbers.push_back(item.value_or(0.0));
    if (item.is_string()) texts.push_back(with_stray_bytes_restored(item.as_string()->get()));
  }
  if (numbers.size() == list->size()) return numbers;
  if (texts.size() == list->size()) return texts;
  return std::nullopt;
}

std::string key_spelling(std::string_view key) {
  std::string name = lower_case(trimmed(key));
  std::ranges::replace(name, '_', '-');
  return name;
}

class RecipeReader {
 public:
  explicit RecipeReader(const fs::path& file)
      : file_(file), folder_(fs::weakly_canonical(fs::absolute(file).parent_path())) {}

  Recipe read() {
    const toml::table document = parse();
    check_version(document);
    read_table(document);
    // A recipe that names no scan describes its own folder.
    if (recipe_.scan.empty()) recipe_.scan = folder_;
    return recipe_;
  }

 private:
  toml::table parse() const {
    try {
      return toml::parse(shallow(file_, read_text(file_)));
    } catch (const toml::parse_error& error) {
      throw input_error(
          fmt::format("{}, line {}: {}.", path_text(file_), error.source().begin.line,
                      error.description()),
          "Write key = value, with a decimal point in numbers, lists in [ ], text in quotes, and "
          "paths with / or in 'single quotes'.");
    }
  }

  void check_version(const toml::table& document) const {
    for (const auto& [key, node] : document) {
      const std::optional<double> in_quotes = parse_number(node.value_or(std::string()));
      if (key_spelling(key) != version_key ||
          in_quotes.value_or(node.value_or(0.0)) == recipe_version)
        continue;
      throw bad_file(file_,
                     fmt::format("has a {} other than {}, which is the latest that this Feldspar "
                                 "reads",
                                 version_key, recipe_version),
                     "Open it with a later release.");
    }
  }

  // Tables only arrange the keys for the eye, so that an option may move to another group.
  void read_table(const toml::table& table) {
    for (const auto& [key, node] : table) {
      if (node.is_table()) {
        read_table(*node.as_table());
        continue;
      }
      try {
        read_key(key_spelling(key), node);
      } catch (const Error& error) {
        throw input_error(
            fmt::format("{}, line {}: {}", path_text(file_), key.source().begin.line, error.what()),
            error.remedy());
      }
    }
  }

  void read_key(const std::string& name, const toml::node& node) {
    if (name == version_key) return;
    if (!seen_.insert(name).second) {
      throw input_error(fmt::format("{} is set twice.", name), "Remove one of the two lines.");
    }
    if (name == self_check_key) {
      recipe_.self_check = node.value_or(std::string());
      return;
    }
    if (const toml::array* sides = node.as_array();
        name == made_for_key && sides != nullptr && sides->size() == 2) {
      recipe_.made_for_pixels = {(*sides)[0].value_or(0), (*sides)[1].value_or(0)};
      return;
    }
    std::optional<OptionValue> value = value_of(node);
    if (name == warnings_key) {
      const auto* texts = value ? std::get_if<std::vector<std::string>>(&*value) : nullptr;
      if (texts != nullptr) recipe_.warnings = *texts;
      return;
    }
    const RecipeKey& key = recipe_key(name);
    if (!value) {
      throw input_error(fmt::format("The value of {} is of the wrong kind.", name),
                        std::string(key.help));
    }
    if (key.holds_paths) {
      change_paths(*value, [&](const fs::path& path) {
        return without_final_slash((folder_ / path).lexically_normal());
      });
    }
    key.set(recipe_, *value);
  }

  fs::path file_;
  fs::path folder_;
  Recipe recipe_;
  std::set<std::string> seen_;
};

}  // namespace

Recipe load_recipe(const fs::path& file) { return RecipeReader(file).read(); }

fs::path recipe_path_for(const fs::path& output) { return without_final_slash(output) += ".toml"; }

fs::path recipe_file_of(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) return find_entry(path, folder_recipe_name);
  return lower_extension(path) == ".toml" ? path : fs::path();
}

Recipe recipe_for(const fs::path& path) {
  const fs::path file = recipe_file_of(path);
  return file.empty() ? Recipe{.scan = path} : load_recipe(file);
}

std::vector<std::string> volume_warnings(const Notes& notes) {
  std::vector<std::string> warnings;
  for (const Note& note : notes) {
    const bool of_machine = note.id == "cpu-fallback" || note.id == "replanned";
    if (note.severity == Severity::warning && !of_machine)
      warnings.insert(note.id == "self-check" ? warnings.begin() : warnings.end(), note.message);
  }
  return warnings;
}

}  // namespace feldspar
