#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace feldspar {

enum class Gravity { info, warning, error };

struct Finding {
  std::string id;  ///< Stable; docs/diagnosing.md has a section on each.
  Gravity severity = Gravity::warning;
  std::string message;
  std::string evidence;
  std::string remedy;
  double lost_s = 0;  ///< An estimate of what the remedy would save.
};

using Findings = std::vector<Finding>;

constexpr std::string_view gravity_name(Gravity gravity) {
  if (gravity == Gravity::info) return "info";
  return gravity == Gravity::warning ? "warning" : "error";
}

}  // namespace feldspar
