#include "recon/cuda/device/check.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "recon/base/gpu_errors.h"

namespace feldspar {
namespace {

struct Explanation {
  const char* cause;
  const char* remedy;
};

Explanation explain(cudaError_t status) {
  switch (status) {
    case cudaErrorMemoryAllocation:
      return {"the GPU ran out of memory",
              "Close other programs that use the GPU, or set a lower --gpu-memory-limit."};
    case cudaErrorStubLibrary:
      return {"a stub of the NVIDIA driver was loaded instead of the driver",
              "Remove the CUDA toolkit's stubs folder from LD_LIBRARY_PATH."};
    case cudaErrorInsufficientDriver:
    case cudaErrorCallRequiresNewerDriver:
    case cudaErrorUnsupportedPtxVersion:
      return {"the NVIDIA driver is too old for this build", "Update the NVIDIA driver."};
    case cudaErrorInvalidDeviceFunction:
    case cudaErrorNoKernelImageForDevice:
      return {"this build holds no code for the card",
              "Use one of Feldspar's packages, or build it on this computer."};
    case cudaErrorNoDevice:
      return {"the NVIDIA driver sees no card", "Check nvidia-smi and CUDA_VISIBLE_DEVICES."};
    case cudaErrorInvalidPtx:
    case cudaErrorJitCompilerNotFound:
      return {"the driver could not compile Feldspar's kernels for the card",
              "Reinstall the NVIDIA driver, or build Feldspar on this computer."};
    case cudaErrorLaunchOutOfResources:
      return {"a kernel needs more registers or shared memory than the card has",
              "Run feldspar tune, which keeps only kernels that work on this card."};
    case cudaErrorSystemDriverMismatch:
    case cudaErrorCompatNotSupportedOnDevice:
      return {"the NVIDIA kernel module and libraries are of different versions",
              "Restart the computer to finish the driver update."};
    case cudaErrorLaunchTimeout:
      return {"the display's watchdog stopped a kernel",
              "Restart Feldspar, and close other programs that use the GPU."};
    case cudaErrorIllegalAddress:
    case cudaErrorLaunchFailure:
      return {"a kernel crashed, and this process cannot use the GPU again",
              "Restart Feldspar, or use --backend cpu. If it recurs, report it with the output of "
              "feldspar doctor."};
    default: return {cudaGetErrorString(status), "Run feldspar doctor, or use --backend cpu."};
  }
}

/// The errors after which every call of the process fails.
bool is_fatal(cudaError_t status) {
  constexpr std::array fatal{cudaErrorECCUncorrectable,
                             cudaErrorIllegalAddress,
                             cudaErrorLaunchTimeout,
                             cudaErrorAssert,
                             cudaErrorHardwareStackError,
                             cudaErrorIllegalInstruction,
                             cudaErrorMisalignedAddress,
                             cudaErrorInvalidAddressSpace,
                             cudaErrorInvalidPc,
                             cudaErrorLaunchFailure,
                             cudaErrorUnknown};
  return std::ranges::count(fatal, status) > 0;
}

}  // namespace

void check(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  // Clears a recoverable error, which the next launch check would otherwise report again.
  static_cast<void>(cudaGetLastError());
  const auto [cause, remedy] = explain(status);
  const Error error = machine_error(
      fmt::format("CUDA failed while {}: {} ({}).", doing, cause, cudaGetErrorName(status)),
      remedy);
  if (status == cudaErrorMemoryAllocation) throw GpuOutOfMemory(error);
  if (is_fatal(status)) throw GpuLost(error);
  throw Error(error);
}

}  // namespace feldspar
