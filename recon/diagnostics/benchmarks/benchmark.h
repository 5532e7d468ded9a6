#pragma once

#include <functional>
#include <stop_token>

#include "recon/base/profile.h"
#include "recon/diagnostics/benchmarks/benchmark_cases.h"

namespace feldspar {

struct BenchmarkResult {
  Profile median;  ///< The run of the middle time.
  std::vector<double> runs_s;
  double warm_up_s = 0;
  BenchmarkError error;

  double backprojection_gups() const;
  /// The busy time of the GPU's kernels, of either direction of PCIe, of reading or of writing.
  double busiest_resource_s() const;
};

/// One warm-up, then `runs` runs. Leaves the error to the caller.
BenchmarkResult repeat_benchmark(int runs, const std::function<Profile()>& run);

enum class BenchmarkOperation { fdk, project, sart, three_sart, three_cgls, three_pwls };

/// From float32 projections in ordinary memory to a newly allocated volume there, with no mask.
/// `project` goes the other way, from the ball in voxels; its error is of the line integrals.
/// `sart` times the second of two iterations; the last three time whole runs of three.
BenchmarkResult benchmark_in_memory(const BenchmarkCase& subject, BenchmarkOperation operation,
                                    Options options, int runs, const std::stop_token& stop = {});

}  // namespace feldspar
