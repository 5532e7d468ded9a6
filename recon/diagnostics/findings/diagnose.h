#pragma once

#include "recon/diagnostics/report/run_report.h"

// Pure functions. The gravest come first, and among equals what cost the most seconds. A sound
// machine gets no warning, though it may be told what its limit is.
namespace feldspar {

Findings diagnose(const RunReport& report);

/// `under_load` are sensor readings of the first GPU, taken while it was kept busy, and the
/// upload rate is what a probe measured meanwhile.
Findings diagnose(const Machine& machine, const std::vector<GpuSensors>& under_load,
                  std::optional<double> upload_bytes_per_s = {});

}  // namespace feldspar
