#pragma once

#include "recon/diagnostics/report/run_report.h"

namespace feldspar {

struct StagePair {
  std::string name;
  double a_s = 0;
  double b_s = 0;
  double b_scaled_s = 0;       ///< What B would have taken for A's amount of work.
  std::optional<Stage> stage;  ///< Empty for one of another release.

  double loss_s() const { return b_scaled_s - a_s; }
};

struct Difference {
  std::string label;
  std::string a;
  std::string b;
};

struct Comparison {
  StagePair wall;
  std::vector<StagePair> stages;  ///< B's largest loss first.
  std::vector<Difference> differences;
  /// The verdict, and then what is wrong with the slower run alone.
  Findings findings;

  bool scaled() const;
};

Comparison compare(const RunReport& a, const RunReport& b);

std::vector<std::string> comparison_headings(const Comparison& comparison);
std::vector<std::string> comparison_cells(const Comparison& comparison, const StagePair& pair);
std::string comparison_text(const Comparison& comparison);
std::string comparison_json(const Comparison& comparison);

}  // namespace feldspar
