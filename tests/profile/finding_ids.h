#pragma once

#include <gtest/gtest.h>

#include <fstream>

#include "recon/diagnostics/findings/diagnose.h"
#include "tests/profile/reports.h"

namespace feldspar::testing {

/// Such as "jit gpu-shared(info)". It also holds every finding to what all of them must have.
inline std::string ids(const Findings& findings) {
  static const std::string manual = [] {
    std::ifstream file(FELDSPAR_SOURCE "/docs/diagnosing.md");
    return std::string(std::istreambuf_iterator<char>(file), {});
  }();
  std::string text;
  for (const Finding& finding : findings) {
    EXPECT_FALSE(finding.message.empty() || finding.evidence.empty() || finding.remedy.empty())
        << finding.id;
    EXPECT_NE(manual.find("\n### " + finding.id + "\n"), std::string::npos)
        << finding.id << " is not in the manual";
    text += (text.empty() ? "" : " ") + finding.id;
    if (finding.severity != Gravity::warning)
      text += "(" + std::string(gravity_name(finding.severity)) + ")";
  }
  return text;
}

inline std::string ids(const RunReport& report) { return ids(diagnose(report)); }
inline std::string ids(const Machine& machine, const GpuSensors& loaded = working_gpu) {
  return ids(diagnose(machine, {loaded}));
}

}  // namespace feldspar::testing
