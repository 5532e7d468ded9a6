#include <fmt/format.h>

#include "recon/diagnostics/report/compare.h"
#include "recon/diagnostics/report/report_text.h"

namespace feldspar {

std::vector<std::string> comparison_headings(const Comparison& comparison) {
  return {"Stage", "A", "B", comparison.scaled() ? "B for A's work" : "", "B loses", "B / A"};
}

std::vector<std::string> comparison_cells(const Comparison& comparison, const StagePair& pair) {
  return {pair.name,
          seconds_text(pair.a_s),
          seconds_text(pair.b_s),
          comparison.scaled() ? seconds_text(pair.b_scaled_s) : "",
          (pair.loss_s() > 0 ? "+" : "") + seconds_text(pair.loss_s()),
          pair.a_s > 0 ? fmt::format("{:.2f}", pair.b_scaled_s / pair.a_s) : ""};
}

std::string comparison_text(const Comparison& comparison) {
  TextRows stages{comparison_headings(comparison)};
  for (const StagePair& pair : comparison.stages)
    stages.push_back(comparison_cells(comparison, pair));
  stages.push_back(comparison_cells(comparison, comparison.wall));
  std::string text = findings_text(comparison.findings) + '\n' + columns_text(stages, "lrrrrr");
  if (comparison.differences.empty()) return text + "\nThe machines and the jobs are alike.\n";
  TextRows differences{{"Difference", "A", "B"}};
  for (const auto& [label, a, b] : comparison.differences) differences.push_back({label, a, b});
  return text + '\n' + columns_text(differences, "lll");
}

}  // namespace feldspar
