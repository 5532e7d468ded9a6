#include <fmt/format.h>

#include <algorithm>

#include "recon/base/os/nvidia_libraries.h"
#include "recon/base/os/system.h"
#include "recon/base/parallel.h"
#include "recon/cpu/cpu_backend.h"
#include "recon/cuda/device/device_query.h"
#include "recon/diagnostics/machine/machine.h"
#include "recon/diagnostics/machine/nvml.h"

namespace feldspar {
namespace {

std::string architecture_name(int capability) {
  if (capability == 75) return "Turing";
  if (capability == 89) return "Ada Lovelace";
  switch (capability / 10) {
    case 5: return "Maxwell";
    case 6: return "Pascal";
    case 7: return "Volta";
    case 8: return "Ampere";
    case 9: return "Hopper";
    case 10:
    case 11:
    case 12: return "Blackwell";
    default: return {};
  }
}

CudaState state_of(CudaObstacle obstacle) {
  switch (obstacle) {
    case CudaObstacle::none: return CudaState::usable;
    case CudaObstacle::not_built: return CudaState::not_built;
    case CudaObstacle::no_driver: return CudaState::no_driver;
    case CudaObstacle::driver_too_old: return CudaState::driver_too_old;
    case CudaObstacle::no_device: return CudaState::no_device;
    case CudaObstacle::no_code: return CudaState::no_code;
    default: return CudaState::faulty;
  }
}

std::optional<std::string> version_of(int number) {
  if (number == 0) return std::nullopt;
  return fmt::format("{}.{}", number / 1000, number % 1000 / 10);
}

CudaReport describe_cuda(const CudaStatus& status) {
  CudaReport cuda{.state = state_of(status.obstacle),
                  .driver_version = version_of(status.driver_version),
                  .driver_release = nvml_driver_release(),
                  .runtime_version = version_of(status.runtime_version),
                  .compiled_architectures = status.compiled_architectures,
                  .pinning_failed = pinning_has_failed()};
  if (status.explanation) {
    cuda.problem = status.explanation->what();
    cuda.remedy = status.explanation->remedy();
  }
  // Loading cuFFT takes a while, and is of no interest without a card to run it on.
  if (const auto cufft =
          cuda.state == CudaState::usable ? installed_cufft_version() : std::nullopt) {
    cuda.cufft_version = fmt::format("{}.{}.{}", *cufft / 1000, *cufft % 1000 / 100, *cufft % 100);
  }
  return cuda;
}

/// Whether this process is among those that NVML counts. Only the driver's own interface can say
/// so without making a context.
bool has_context(const CudaDevice& device) {
  void* driver = open_library(cuda_driver_library());
  using GetState = int(int device, unsigned* flags, int* active);
  const auto get_state = reinterpret_cast<GetState*>(
      driver ? find_symbol(driver, "cuDevicePrimaryCtxGetState") : nullptr);
  unsigned flags = 0;
  int active = 0;
  return get_state && get_state(device.index, &flags, &active) == 0 && active != 0;
}

/// NVML and CUDA number the cards differently, and CUDA may be allowed to see only some.
void merge(std::vector<GpuReport>& gpus, const CudaDevice& device, bool chosen) {
  const std::string bus_id = plain_bus_id(device.pci_bus_id);
  auto gpu = std::ranges::find(gpus, bus_id, &GpuReport::pci_bus_id);
  if (gpu == gpus.end()) gpu = gpus.insert(gpu, {.pci_bus_id = bus_id});
  // The instances of a split card share its bus id.
  if (gpu->index) gpu = gpus.insert(gpus.end(), GpuReport(*gpu));
  gpu->index = device.index;
  gpu->name = device.name;
  gpu->architecture = architecture_name(device.compute_capability);
  gpu->compute_capability =
      fmt::format("{}.{}", device.compute_capability / 10, device.compute_capability % 10);
  gpu->memory_bytes = device.memory_bytes;
  gpu->multiprocessors = device.multiprocessors;
  gpu->watchdog = device.watchdog;
  gpu->code = "none";
  if (device.code == KernelCode::native) gpu->code = "native";
  if (device.code == KernelCode::jit) gpu->code = "jit";
  if (gpu->other_processes > 0 && has_context(device)) --*gpu->other_processes;
  if (chosen) std::rotate(gpus.begin(), gpu, gpu + 1);
}

}  // namespace

Machine describe_host() {
  return {.operating_system = operating_system_name(),
          .cpu = {.model = processor_name(),
                  .threads = hardware_threads(),
                  .online_threads = online_processors(),
                  .simd = simd_level()},
          .memory = host_memory()};
}

void add_gpus(Machine& machine, std::vector<GpuReport> cards) {
  const CudaStatus& status = cuda_status();
  machine.cuda = describe_cuda(status);
  machine.gpus = std::move(cards);
  for (GpuReport& gpu : machine.gpus) gpu.other_processes = gpu.sensors.processes;
  for (const CudaDevice& device : status.devices) {
    const CudaDevice* first =
        status.chosen_device() ? status.chosen_device() : &status.devices.front();
    merge(machine.gpus, device, &device == first);
  }
  machine.cuda.card_fitted = !machine.gpus.empty() || nvidia_card_fitted();
}

}  // namespace feldspar
