#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "recon/base/error.h"

namespace feldspar {

enum class CudaObstacle { none, not_built, no_driver, driver_too_old, no_device, no_code, other };

/// How this build's kernels would run on a card.
enum class KernelCode { native, jit, none };

struct CudaDevice {
  int index = 0;
  std::string name;
  std::string pci_bus_id;      ///< Such as "0000:3B:00.0".
  int compute_capability = 0;  ///< 90 for 9.0.
  int multiprocessors = 0;
  int clock_mhz = 0;
  std::int64_t memory_bytes = 0;
  int shared_bytes = 0;  ///< Of each multiprocessor.
  bool watchdog = false;
  KernelCode code = KernelCode::none;

  /// The texture units' nominal rate, by which cards are ranked.
  double updates_per_s() const { return 4e6 * multiprocessors * clock_mhz; }
};

struct CudaStatus {
  /// As CUDA numbers them, 13000 for 13.0; 0 for none.
  int driver_version = 0;
  int runtime_version = 0;
  std::vector<std::string> compiled_architectures;  ///< Such as "sm_90" and "compute_75".
  std::vector<CudaDevice> devices;
  CudaObstacle obstacle = CudaObstacle::none;
  std::optional<Error> explanation;  ///< Of the obstacle.

  /// The card that reconstructs: the strongest that this build has code for; null if none.
  const CudaDevice* chosen_device() const {
    const CudaDevice* best = nullptr;
    for (const CudaDevice& device : devices) {
      if (device.code == KernelCode::none) continue;
      if (best == nullptr || device.updates_per_s() > best->updates_per_s()) best = &device;
    }
    return best;
  }
};

/// Asked once and remembered. Starts the driver, but makes no context.
const CudaStatus& cuda_status();

/// Such as 12000; empty if cuFFT cannot be loaded.
std::optional<int> installed_cufft_version();

/// Whether the driver has refused this process pinned memory, so that it uses pageable memory.
bool pinning_has_failed();

}  // namespace feldspar
