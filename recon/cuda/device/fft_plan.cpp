#include "recon/cuda/device/fft_plan.h"

#include <cufft.h>
#include <fmt/format.h>

#include "recon/base/gpu_errors.h"
#include "recon/base/os/nvidia_libraries.h"
#include "recon/base/os/system.h"
#include "recon/base/text.h"
#include "recon/cuda/device/check.h"

namespace feldspar {
namespace {

class Cufft {
  static void* load() {
    const std::string name = cufft_library(CUFFT_VER_MAJOR);
    void* library = open_library(name);
    if (library == nullptr) {
      throw machine_error(fmt::format("NVIDIA's FFT library, {}, was not found.", name),
                          "Install Feldspar again, or use --backend cpu.");
    }
    return library;
  }

  template <typename Function>
  Function* find(const char* name) const {
    void* symbol = find_symbol(library_, name);
    if (symbol == nullptr) {
      throw machine_error(fmt::format("The installed cuFFT has no {}.", name),
                          "Install Feldspar again, or use --backend cpu.");
    }
    return reinterpret_cast<Function*>(symbol);
  }

  void* library_ = load();

 public:
  decltype(cufftGetVersion)* get_version = find<decltype(cufftGetVersion)>("cufftGetVersion");
  decltype(cufftPlan1d)* plan = find<decltype(cufftPlan1d)>("cufftPlan1d");
  decltype(cufftSetStream)* set_stream = find<decltype(cufftSetStream)>("cufftSetStream");
  decltype(cufftExecC2C)* execute = find<decltype(cufftExecC2C)>("cufftExecC2C");
  decltype(cufftDestroy)* destroy = find<decltype(cufftDestroy)>("cufftDestroy");
};

const Cufft& cufft() {
  static const Cufft library;
  return library;
}

}  // namespace

int cufft_version() {
  int version = 0;
  return cufft().get_version(&version) == CUFFT_SUCCESS ? version : 0;
}

void FftPlan::check(int status, const char* doing) const {
  if (status == CUFFT_SUCCESS) return;
  // cuFFT does not tell when the cause is an earlier kernel's crash.
  feldspar::check(cudaDeviceSynchronize(), doing);
  static_cast<void>(cudaGetLastError());
  std::size_t free = 0;
  std::size_t total = 0;
  feldspar::check(cudaMemGetInfo(&free, &total), doing);
  // An internal error is what some versions give when their code and work area do not fit, and
  // also what they give for a card that they do not know.
  const std::size_t ample = (std::size_t{256} << 20) + 2 * sizeof(float2) * length_ * rows_;
  if (status == CUFFT_ALLOC_FAILED || (status == CUFFT_INTERNAL_ERROR && free < ample)) {
    throw GpuOutOfMemory(machine_error(
        fmt::format("The GPU ran out of memory while {} (cuFFT error {}).", doing, status),
        "Close other programs that use the GPU, or set a lower --gpu-memory-limit."));
  }
  const int version = cufft_version();
  throw machine_error(
      fmt::format(
          "NVIDIA's FFT library, {} of version {}.{}.{}, failed while {} (error {}), with {} "
          "of GPU memory free. It may be too old for this card.",
          cufft_library(CUFFT_VER_MAJOR), version / 1000, version % 1000 / 100, version % 100,
          doing, status, bytes_text(static_cast<std::int64_t>(free))),
      "Install the newest Feldspar, keep other CUDA toolkits off the library path, or use "
      "--backend cpu.");
}

FftPlan::FftPlan(int length, int rows) : length_(length), rows_(rows) {
  check(cufft().plan(&handle_, length, CUFFT_C2C, rows), "planning the ramp filter");
}

// NOLINTNEXTLINE(bugprone-exception-escape): the constructor has loaded the library already.
FftPlan::~FftPlan() { cufft().destroy(handle_); }

void FftPlan::forward(float2* data, cudaStream_t stream) const { run(data, CUFFT_FORWARD, stream); }
void FftPlan::inverse(float2* data, cudaStream_t stream) const { run(data, CUFFT_INVERSE, stream); }

void FftPlan::run(float2* data, int direction, cudaStream_t stream) const {
  check(cufft().set_stream(handle_, stream), "choosing a stream");
  check(cufft().execute(handle_, data, data, direction), "filtering detector rows");
}

}  // namespace feldspar
