#pragma once

#include <optional>
#include <string>
#include <vector>

#include "recon/base/profile.h"
#include "recon/diagnostics/findings/finding.h"
#include "recon/diagnostics/machine/machine.h"

namespace feldspar {

struct Sample {
  double time_s = 0;  ///< On the clock of the spans.
  double cpu_s = 0;   ///< Processor time used since sampling began.
  std::int64_t host_bytes = 0;
  std::optional<GpuSensors> gpu;
};

/// The circumstances of a run. It holds no path, since a path may name a patient or a customer.
struct Conditions {
  std::string scan_format;
  std::string scan_file_system;
  std::string output_format;
  std::string output_file_system;
  std::optional<std::int64_t> memory_limit_bytes;
  std::optional<std::int64_t> gpu_memory_limit_bytes;
  double cpu_s = 0;       ///< Processor time, of all threads together.
  double cpu_wait_s = 0;  ///< In which they could have run, and the processors were taken.
  std::int64_t major_faults = 0;
  std::int64_t swapped_in_bytes = 0;
  bool gpu_required = false;
  bool new_gpu_context = false;  ///< This process had not used the GPU before.
  double sampling_s = 0;         ///< Spent reading sensors, on a thread of its own.
};

/// The middle one of this machine's earlier runs of the same job.
struct UsualRun {
  int runs = 0;
  double wall_s = 0;
  std::vector<StageTotal> stages;
};

/// A stage of a stored profile that this release does not know.
struct ForeignStage {
  std::string name;
  StageTotal total;
};

/// What `--profile` saves: the engine's record, with all that is needed to judge it elsewhere.
struct RunReport {
  std::string program_version;
  std::string recorded_at;  ///< UTC, as in 2026-01-31T09:30:00Z.
  Profile profile;
  std::vector<ForeignStage> foreign_stages;
  Machine machine;
  Conditions conditions;
  std::vector<Sample> samples;
  Ceilings ceilings;
  std::optional<UsualRun> usual;
  Findings findings;

  bool on_gpu() const { return profile.backend == "cuda"; }
  /// The GPU that did the work, if one did and is described.
  const GpuReport* gpu() const {
    return on_gpu() && !machine.gpus.empty() ? &machine.gpus.front() : nullptr;
  }
};

std::string utc_now();

}  // namespace feldspar
