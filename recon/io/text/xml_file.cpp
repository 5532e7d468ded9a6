#include "recon/io/text/xml_file.h"

#include <algorithm>

#include "recon/base/text.h"
#include "recon/io/text/key_values.h"

namespace feldspar {

XmlFile::XmlFile(fs::path path) : path_(std::move(path)) {
  const std::string text = read_text(path_);
  const pugi::xml_parse_result result =
      document_.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
  if (result) return;
  const auto line = 1 + std::ranges::count(std::string_view(text).substr(0, result.offset), '\n');
  throw bad_file(path_, fmt::format("is not valid XML: line {}: {}", line, result.description()),
                 "Correct that line, or copy the file again from its source.");
}

double XmlFile::number(pugi::xml_node element) const {
  const std::string_view text = trimmed(element.text().get());
  if (const std::optional<double> value = parse_number(text)) return *value;
  throw bad_file(path_, fmt::format("has \"{}\" in <{}>, which is no number", text, element.name()),
                 "Correct the value.");
}

std::optional<double> XmlFile::find_number(pugi::xml_node parent, std::string_view name) const {
  const pugi::xml_node element = find_element(parent, name);
  return element ? std::optional(number(element)) : std::nullopt;
}

double XmlFile::required_number(pugi::xml_node parent, std::string_view name) const {
  if (const std::optional<double> value = find_number(parent, name)) return *value;
  throw bad_file(path_, fmt::format("has no <{}> in <{}>", name, parent.name()),
                 "Use the file as the scanner wrote it.");
}

double XmlFile::positive(pugi::xml_node parent, std::string_view name, double most) const {
  const double value = required_number(parent, name);
  if (value > 0 && value <= most) return value;
  throw bad_file(
      path_, fmt::format("has {} in <{}>, which must be above 0 and at most {}", value, name, most),
      "Correct the value.");
}

std::optional<double> XmlFile::optional_number(pugi::xml_node parent, std::string_view name,
                                               Notes& notes) const {
  const std::string_view text = trimmed(find_element(parent, name).text().get());
  if (!text.empty() && !parse_number(text)) notes.push_back(odd_value(path_, name, text));
  return parse_number(text);
}

std::string local_name(pugi::xml_node element) {
  const std::string_view name = element.name();
  return lower_case(name.substr(name.find(':') + 1));
}

pugi::xml_node find_element(pugi::xml_node parent, std::string_view name) {
  const std::string wanted = lower_case(name);
  return parent.find_node([&](pugi::xml_node node) { return local_name(node) == wanted; });
}

}  // namespace feldspar
