#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "recon/base/os/host.h"

// A description of a computer, as plain data. The members' names are the keys of stored JSON.
namespace feldspar {

struct CpuReport {
  std::string model;
  int threads = 0;  ///< That this process may use.
  int online_threads = 0;
  std::string simd;
};

enum class CudaState {
  unknown,
  usable,
  not_built,
  no_driver,
  driver_too_old,
  no_device,
  no_code,
  faulty
};

struct CudaReport {
  CudaState state = CudaState::unknown;
  std::string problem;
  std::string remedy;
  std::optional<std::string> driver_version;  ///< The newest CUDA that the driver runs: "13.0".
  std::optional<std::string> driver_release;  ///< Such as "580.95.05".
  std::optional<std::string> runtime_version;
  std::optional<std::string> cufft_version;
  std::vector<std::string> compiled_architectures;
  bool card_fitted = false;     ///< Known even without a driver.
  bool pinning_failed = false;  ///< So transfers go through pageable memory.
};

/// One reading of a GPU's sensors. What the card or driver does not report is empty, never 0.
struct GpuSensors {
  std::optional<int> clock_mhz;
  std::optional<int> memory_clock_mhz;
  std::optional<double> power_w;
  std::optional<int> temperature_c;
  std::optional<int> pcie_generation;
  std::optional<int> pcie_width;
  std::optional<int> busy_percent;  ///< With anyone's kernels, over up to the last second.
  std::optional<std::int64_t> used_bytes;
  std::optional<std::uint64_t> clock_events;  ///< NVML's reasons for a lowered clock.
  std::optional<int> processes;               ///< With a compute context, this one included.
  std::optional<int> performance_state;       ///< 0 is the fastest, and cards rest in 8.
};

struct GpuReport {
  std::string name;
  std::string architecture;
  std::string compute_capability;
  std::string pci_bus_id;
  std::int64_t memory_bytes = 0;
  int multiprocessors = 0;
  std::string code;  ///< "native", "jit" or "none"; empty if CUDA does not see the card.
  std::optional<bool> watchdog;
  std::optional<int> max_clock_mhz;
  std::optional<double> power_limit_w;  ///< The one in force.
  std::optional<double> default_power_limit_w;
  std::optional<int> max_pcie_generation;  ///< Of the card, whatever its slot.
  std::optional<int> max_pcie_width;       ///< Of the card and its slot together.
  GpuSensors sensors;
  std::optional<int> other_processes;
  std::optional<int> index;  ///< CUDA's, which --devices takes.
  bool mig = false;          ///< Split into instances, which do not take turns.
  bool wddm = false;         ///< Windows manages its memory, as it also does under WSL.
  bool virtualised = false;
};

struct OpenGlReport {
  std::string renderer;
  std::string version;
  bool usable = false;
  bool software = false;
};

struct Machine {
  std::string operating_system;
  CpuReport cpu;
  HostMemory memory;
  CudaReport cuda;
  std::vector<GpuReport> gpus;         ///< The one that runs use comes first.
  std::optional<OpenGlReport> opengl;  ///< Only the workstation knows.
};

/// The most that the probes got out of this machine, each a second; empty where not measured.
struct Ceilings {
  std::string measured_at;
  std::string cpu;
  std::string gpu;
  std::string file_system;
  std::optional<double> disk_read_bytes;
  std::optional<double> disk_write_bytes;
  std::optional<double> memory_bytes;
  std::optional<double> cpu_fft_pixels;
  std::optional<double> cpu_updates;
  std::optional<double> upload_bytes;
  std::optional<double> download_bytes;
  std::optional<double> gpu_memory_bytes;
  std::optional<double> gpu_fft_pixels;
  std::optional<double> gpu_updates;
  std::optional<double> texture_updates;
  std::optional<double> shared_memory_updates;
};

/// Without GPUs, which takes a millisecond and never starts the driver.
Machine describe_host();
/// Adds CUDA and the GPUs. Starting the driver can take a second, unless a run has done so.
/// `cards` are as NVML knows them.
void add_gpus(Machine& machine, std::vector<GpuReport> cards);

}  // namespace feldspar
