#pragma once

#include <filesystem>
#include <functional>

#include "recon/diagnostics/findings/finding.h"
#include "recon/diagnostics/machine/machine_text.h"
#include "recon/diagnostics/machine/self_test.h"

namespace feldspar {

/// What `feldspar doctor` and the Machine panel show.
struct Checkup {
  std::string recorded_at;
  Machine machine;
  std::string scan_file_system;
  std::vector<SelfTest> self_tests;
  Ceilings ceilings;  ///< Just measured, or else those that were measured last.
  Findings findings;
};

struct CheckupSettings {
  bool self_test = true;
  bool probes = true;
  /// A scan or a folder, whose disk is probed. If empty, that of the user's home is.
  std::filesystem::path scan;
  std::optional<OpenGlReport> opengl;
  /// Told of each step as it begins.
  std::function<void(std::string_view)> progress;
};

/// What fails becomes a finding; it throws only when stopped. Keeps the ceilings for later runs.
Checkup check_machine(const CheckupSettings& settings, const std::stop_token& stop = {});

std::vector<MachineLine> checkup_lines(const Checkup& checkup);
std::string checkup_text(const Checkup& checkup);
std::string checkup_json(const Checkup& checkup);

}  // namespace feldspar
