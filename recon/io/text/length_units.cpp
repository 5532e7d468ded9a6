#include "recon/io/text/length_units.h"

#include <map>

#include "recon/base/text.h"

namespace feldspar {

std::optional<double> millimetres_per(std::string_view unit) {
  // The micro sign comes as either of two letters, in Windows-1252, or escaped by ImageJ.
  static const std::map<std::string, double> units{
      {"m", 1e3},           {"meter", 1e3},     {"cm", 10},
      {"centimeter", 10},   {"mm", 1},          {"millimeter", 1},
      {"um", 1e-3},         {"µm", 1e-3},       {"μm", 1e-3},
      {"\xB5m", 1e-3},      {"\\u00b5m", 1e-3}, {"micron", 1e-3},
      {"micrometer", 1e-3}, {"nm", 1e-6},       {"nanometer", 1e-6},
      {"angstrom", 1e-7},   {"\\u00c5", 1e-7},  {"in", 25.4},
      {"inch", 25.4},       {"inche", 25.4}};
  std::string name = lower_case(trimmed(unit));
  if (name.size() > 3 && name.ends_with('s')) name.pop_back();
  if (name.ends_with("metre")) name.replace(name.size() - 2, 2, "er");
  const auto found = units.find(name);
  return found == units.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace feldspar
