#pragma once

#include <map>
#include <optional>

#include "recon/base/error.h"
#include "recon/methods/gpu_tuning.h"
#include "recon/methods/run_context.h"

namespace feldspar {

/// Starts each back end when it is first wanted, and remembers why CUDA cannot be used.
class Backends {
 public:
  struct Choice {
    /// At least one. Each has its share of its card's memory; host_bytes is left to the caller.
    std::vector<Processor> workers;
    std::string fallback_reason;  ///< Empty unless `auto` had to take the CPU.
  };

  explicit Backends(const std::optional<GpuTuning>& tuning) : tuning_(tuning) {}

  Choice choose(const Options& options, Recorder& recorder);

  /// After a fault that leaves the process without CUDA.
  void give_up_cuda(const Error& cause);

 private:
  std::vector<Processor> cuda_workers(const Options& options, Recorder& recorder);

  std::optional<GpuTuning> tuning_;
  std::unique_ptr<Backend> cpu_;
  /// By card. There are several where a card has been named more than once.
  std::map<int, std::vector<std::unique_ptr<Backend>>> cuda_;
  std::optional<Error> cuda_failure_;
};

}  // namespace feldspar
