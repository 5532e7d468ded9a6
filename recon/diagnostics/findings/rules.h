#pragma once

#include "recon/diagnostics/report/stages.h"

// One rule per finding. A rule returns nothing unless it has evidence.
namespace feldspar::rules {

using Verdict = std::optional<Finding>;

/// A run, with what several rules need worked out once.
struct Run {
  explicit Run(const RunReport& whole);

  /// Wall time without the start-up that every run pays.
  double working_s() const;
  /// A warning if `lost_s` is at least `share` of the working time, and else only information.
  Gravity gravity(double lost_s, double share) const;
  /// Whether reading and writing kept the threads computing, as decoding does, and not waiting.
  bool storage_is_cpu_bound() const;

  /// The wall time that more processors, or free ones, would shorten.
  double cpu_bound_s() const;

  const RunReport& report;
  const Profile& profile;
  WallShares shares;
  /// Readings of the GPU from the run's first kernel to its last.
  std::vector<GpuSensors> under_load;
  /// And from before the first.
  std::vector<GpuSensors> before_load;
};

Verdict slow_input(const Run& run);
Verdict slow_output(const Run& run);

Verdict few_threads(const Run& run);
Verdict cpu_shared(const Run& run);
Verdict swapping(const Run& run);
Verdict swapping(const HostMemory& memory);
Verdict too_many_slabs(const Run& run);
/// `explained_s` is what the other findings account for.
Verdict slowdown(const Run& run, double explained_s);

/// These say where the time went if that was not the reconstruction itself.
Verdict start_up(const Run& run);
Verdict long_estimates(const Run& run);
Verdict long_filters(const Run& run);

Verdict narrow_pcie(const Run& run);
Verdict narrow_pcie(const Machine& machine, const std::vector<GpuSensors>& under_load,
                    double bytes_per_s);
Verdict pageable_memory(const Machine& machine);
Verdict gpu_memory_spill(const Run& run);
Verdict throttling(const GpuReport& gpu, const std::vector<GpuSensors>& under_load,
                   double compute_s);
Verdict idle_gpus(const Run& run);
Verdict gpu_shared(const Run& run);
Verdict gpu_shared(const GpuReport& gpu);

Verdict jit(const Machine& machine, double start_up_s);
Verdict cuda_unusable(const Machine& machine);
Verdict cpu_fallback(const Run& run);
Verdict poor_opengl(const Machine& machine);

}  // namespace feldspar::rules
