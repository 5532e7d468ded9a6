#include "recon/io/text/key_values.h"

#include <algorithm>
#include <cmath>

#include "recon/base/text.h"

namespace feldspar {
namespace {

std::string folded(std::string_view key) {
  std::string result = lower_case(key);
  std::erase_if(result, [](char letter) { return letter == ' ' || letter == '\t'; });
  return result;
}

std::string_view unquoted(std::string_view value) {
  const bool quoted = value.size() >= 2 && value.starts_with('"') && value.ends_with('"');
  return quoted ? value.substr(1, value.size() - 2) : value;
}

}  // namespace

KeyValues::KeyValues(fs::path path, std::string_view text, char separator)
    : path_(std::move(path)) {
  std::string section;
  for (std::string_view line : split(text, "\r\n")) {
    line = trimmed(line);
    if (line.starts_with('[') && line.ends_with(']')) {
      // Cut, because it is copied into every key.
      section = folded(line.substr(1, line.size() - 2)).substr(0, 100) + '/';
      values_.try_emplace(section);
    } else if (const std::size_t at = line.find(separator); at != std::string_view::npos) {
      values_.try_emplace(section + folded(line.substr(0, at)),
                          unquoted(trimmed(line.substr(at + 1))));
    }
  }
}

std::string KeyValues::text(std::string_view key) const {
  const auto found = values_.find(folded(key));
  return found == values_.end() ? "" : found->second;
}

std::string KeyValues::lower_text(std::string_view key) const { return lower_case(text(key)); }

Error KeyValues::bad_value(std::string_view key, std::string_view wanted) const {
  const std::string value = text(key);
  if (value.empty()) {
    return bad_file(path_, fmt::format("has no value for {}", key),
                    "Use the file as the scanner wrote it.");
  }
  return bad_file(path_, fmt::format("has \"{}\" for {}, which must be {}", value, key, wanted),
                  "Correct the value.");
}

std::optional<double> KeyValues::number(std::string_view key) const {
  const std::string value = text(key);
  if (value.empty()) return std::nullopt;
  if (oddities_ == nullptr || parse_number(value)) return required_number(key);
  const Note note = odd_value(path_, key, value);
  if (std::ranges::count(*oddities_, note) == 0) oddities_->push_back(note);
  return std::nullopt;
}

double KeyValues::required_number(std::string_view key) const {
  if (const std::optional<double> value = parse_number(text(key))) return *value;
  throw bad_value(key, "a number");
}

double KeyValues::positive(std::string_view key) const {
  const double value = required_number(key);
  if (value <= 0) throw bad_value(key, "above 0");
  return value;
}

int KeyValues::count(std::string_view key, int most) const {
  const double value = required_number(key);
  if (value < 1 || value > most || value != std::floor(value)) {
    throw bad_value(key, fmt::format("a whole number from 1 to {}", most));
  }
  return static_cast<int>(value);
}

std::vector<double> KeyValues::numbers(std::string_view key) const {
  const std::string value = text(key);
  std::vector<double> result;
  for (const std::string_view word : split(value, " \t")) {
    const std::optional<double> parsed = parse_number(word);
    if (!parsed) throw bad_value(key, "numbers");
    result.push_back(*parsed);
  }
  return result;
}

Note odd_value(const fs::path& file, std::string_view key, std::string_view value) {
  return {Severity::warning, "odd-value",
          fmt::format("{} has \"{}\" for {}, which is no number, and was ignored.",
                      path_text(file.filename()), value, key)};
}

std::string without_remarks(std::string_view text) {
  std::string kept;
  for (const std::string_view line : split(text, "\r\n"))
    kept.append(line.substr(0, line.find('#'))) += '\n';
  return kept;
}

bool KeyValues::has_section(std::string_view section) const {
  return values_.contains(folded(section) + '/');
}

void KeyValues::merge_section(std::string_view from, std::string_view to) {
  const std::string prefix = folded(from) + '/';
  for (const auto& [key, value] : std::map(values_)) {
    if (key.starts_with(prefix))
      values_.try_emplace(folded(to) + '/' + key.substr(prefix.size()), value);
  }
}

}  // namespace feldspar
