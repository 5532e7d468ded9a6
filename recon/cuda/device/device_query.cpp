#include "recon/cuda/device/device_query.h"

#include <fmt/ranges.h>

#include <array>
#include <cstdlib>

#include "recon/base/text.h"
#include "recon/cuda/device/check.h"
#include "recon/cuda/device/fft_plan.h"

namespace feldspar {
namespace {

struct Architecture {
  int capability = 0;
  bool machine_code = false;
  bool ptx = false;
};

std::vector<Architecture> compiled_architectures() {
  std::vector<Architecture> result;
  for (const std::string_view entry : split(FELDSPAR_CUDA_ARCHITECTURES, " ")) {
    result.push_back({.capability = std::stoi(std::string(entry)),
                      .machine_code = !entry.ends_with("-virtual"),
                      .ptx = !entry.ends_with("-real")});
  }
  return result;
}

KernelCode code_for(int capability) {
  const char* forced = std::getenv("CUDA_FORCE_PTX_JIT");
  const bool force_jit = forced != nullptr && std::string_view(forced) == "1";
  KernelCode code = KernelCode::none;
  for (const Architecture& built : compiled_architectures()) {
    if (built.capability > capability) continue;
    // Machine code runs on later cards of the same major version only.
    if (built.machine_code && built.capability / 10 == capability / 10 && !force_jit) {
      return KernelCode::native;
    }
    if (built.ptx) code = KernelCode::jit;
  }
  return code;
}

CudaDevice describe_device(int index) {
  const auto attribute = [&](cudaDeviceAttr which) {
    int value = 0;
    check(cudaDeviceGetAttribute(&value, which, index), "querying the card");
    return value;
  };
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, index), "querying the card");
  std::array<char, 32> bus_id{};
  check(cudaDeviceGetPCIBusId(bus_id.data(), bus_id.size(), index), "querying the card");
  const int capability = 10 * properties.major + properties.minor;
  return {.index = index,
          .name = properties.name,
          .pci_bus_id = bus_id.data(),
          .compute_capability = capability,
          .multiprocessors = properties.multiProcessorCount,
          .clock_mhz = attribute(cudaDevAttrClockRate) / 1000,
          .memory_bytes = static_cast<std::int64_t>(properties.totalGlobalMem),
          .shared_bytes = attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor),
          .watchdog = attribute(cudaDevAttrKernelExecTimeout) != 0,
          .code = code_for(capability)};
}

std::string version_text(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

constexpr bool built_with_cuda_12 = CUDART_VERSION < 13000;

/// Any driver of a major version runs every runtime of that version.
const char* driver_remedy(int driver_version) {
  if (built_with_cuda_12) return "Update the NVIDIA driver; CUDA 12 needs version 525 or later.";
  if (driver_version < 12000) {
    return "Update the NVIDIA driver to version 580 or later; Feldspar's CUDA 12 package needs "
           "525.";
  }
  return "Update the NVIDIA driver to version 580 or later, or use Feldspar's CUDA 12 package.";
}

const char* card_remedy(int capability) {
  if (capability < 50) return "CUDA 12 has dropped this card: use a newer one, or --backend cpu.";
  if (capability < 75 && !built_with_cuda_12) {
    return "CUDA 13 has dropped this card: use Feldspar's CUDA 12 package, or --backend cpu.";
  }
  return "Use one of Feldspar's packages, or build it on this computer.";
}

/// Sets the obstacle that it is about to throw for.
void find_devices(CudaStatus& status) {
  status.obstacle = CudaObstacle::no_driver;
  if (cudaDriverGetVersion(&status.driver_version) != cudaSuccess || status.driver_version == 0) {
    throw machine_error(
        "No NVIDIA driver is installed.",
        "Install NVIDIA's driver if this computer has an NVIDIA card, or use --backend cpu.");
  }
  status.obstacle = CudaObstacle::driver_too_old;
  if (status.driver_version / 1000 < status.runtime_version / 1000) {
    throw machine_error(
        fmt::format("The NVIDIA driver supports CUDA {}, and this build needs {}.",
                    version_text(status.driver_version), version_text(status.runtime_version)),
        driver_remedy(status.driver_version));
  }
  int count = 0;
  const cudaError_t counted = cudaGetDeviceCount(&count);
  status.obstacle = counted == cudaErrorNoDevice ? CudaObstacle::no_device : CudaObstacle::other;
  check(counted == cudaSuccess && count == 0 ? cudaErrorNoDevice : counted, "looking for cards");
  for (int index = 0; index < count; ++index) status.devices.push_back(describe_device(index));

  status.obstacle = CudaObstacle::no_code;
  if (status.chosen_device() == nullptr) {
    const CudaDevice& card = status.devices.front();
    throw machine_error(
        fmt::format("This build holds no code for the {} (sm_{}, driver for CUDA {}), only for {}.",
                    card.name, card.compute_capability, version_text(status.driver_version),
                    fmt::join(status.compiled_architectures, ", ")),
        card_remedy(card.compute_capability));
  }
  status.obstacle = CudaObstacle::none;
}

CudaStatus query() {
  CudaStatus status{.runtime_version = CUDART_VERSION};
  for (const Architecture& built : compiled_architectures()) {
    if (built.machine_code)
      status.compiled_architectures.push_back(fmt::format("sm_{}", built.capability));
    if (built.ptx)
      status.compiled_architectures.push_back(fmt::format("compute_{}", built.capability));
  }
  try {
    find_devices(status);
  } catch (const Error& error) {
    status.explanation = error;
  }
  return status;
}

}  // namespace

const CudaStatus& cuda_status() {
  static const CudaStatus status = query();
  return status;
}

std::optional<int> installed_cufft_version() {
  try {
    return cufft_version();
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace feldspar
