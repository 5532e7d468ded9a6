#pragma once

#include <optional>
#include <stop_token>
#include <string>

#include "recon/options/options.h"
#include "recon/volume/volume.h"

namespace feldspar {

struct SelfTest {
  std::string backend;
  bool passed = false;
  std::optional<double> water_error_percent;
  std::optional<double> bead_error_percent;
  std::string problem;  ///< Why it failed.
  std::string remedy;
};

inline constexpr double self_test_radius_mm = 100;

/// Reconstructs a tiny phantom from exact projections, and judges it.
SelfTest run_self_test(BackendChoice backend, const std::stop_token& stop = {});

/// Holds a volume of demo_phantom(self_test_radius_mm) against the truth: the water shows a wrong
/// scale or an empty result, and the bead a mirrored or blurred one.
SelfTest judge_self_test(const Volume& volume);

}  // namespace feldspar
