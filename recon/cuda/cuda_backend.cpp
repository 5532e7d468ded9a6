#include "recon/cuda/cuda_backend.h"

#include <algorithm>
#include <future>

#include "recon/cuda/backprojection.h"
#include "recon/cuda/cuda_fdk.h"
#include "recon/cuda/cuda_operators.h"
#include "recon/cuda/device_query.h"
#include "recon/cuda/filter_kernels.h"

namespace feldspar {
namespace {

GpuTuning default_tuning() {
  // Where shared memory is small, shorter runs let more blocks share a multiprocessor; and before
  // Hopper the long ones spill registers.
  const bool roomy = device_attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor) >= 200 << 10;
  return {.tile_slices = roomy ? 64 : 32};
}

class CudaBackend final : public Backend {
 public:
  CudaBackend(const CudaDevice& card, const GpuTuning& tuning) : card_(card) {
    constexpr double texels_per_clock = 4;
    workspace_.device = card.index;
    workspace_.tuning = tuning;
    workspace_.updates_per_s = texels_per_clock * card.multiprocessors * card.clock_mhz * 1e6;
  }

  CudaBackend(const CudaBackend&) = delete;
  CudaBackend& operator=(const CudaBackend&) = delete;
  // cuFFT frees a plan on the current card.
  ~CudaBackend() override { static_cast<void>(cudaSetDevice(card_.index)); }

  std::string name() const override { return "cuda"; }
  std::string device() const override { return card_.name; }

  Capacity capacity(const Options& options) const override {
    check(cudaSetDevice(card_.index), "choosing the card");
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "measuring free GPU memory");
    // The rest is left to the desktop and the 3D view.
    const auto usable = static_cast<std::int64_t>(0.8 * static_cast<double>(free));
    return {.separate_device_memory = true,
            .device_bytes = std::min(usable, options.gpu_memory_limit_bytes.value_or(usable)),
            .batch_views = workspace_.tuning.batch_views,
            .filter_bytes = std::int64_t{workspace_.tuning.filter_mebibytes} << 20,
            .updates_per_s = 2 * workspace_.updates_per_s,
            .filtered_pixels_per_s = 0.04 * workspace_.updates_per_s,
            .transfer_bytes_per_s = 2e10};
  }

  std::unique_ptr<FdkPass> start_fdk(const PassContext& context) override {
    check(cudaSetDevice(card_.index), "choosing the card");
    return start_cuda_fdk(context, workspace_);
  }

  std::unique_ptr<Operators> start_operators(const System& system, Recorder& recorder,
                                             const std::stop_token& /*stop*/) override {
    check(cudaSetDevice(card_.index), "choosing the card");
    return make_cuda_operators(system, recorder, workspace_);
  }

 private:
  CudaDevice card_;
  Workspace workspace_;
};

}  // namespace

std::unique_ptr<Backend> make_cuda_backend(const CudaDevice& card,
                                           const std::optional<GpuTuning>& tuning,
                                           Recorder& recorder) {
  {
    const auto timing = recorder.time(Stage::context);
    auto cufft_loaded = std::async(std::launch::async, cufft_version);
    check(cudaSetDevice(card.index), "starting the card");
    cufft_loaded.get();
  }
  const auto timing = recorder.time(Stage::kernel_load);
  load_filter_kernels();
  load_texture_kernels();
  load_tile_kernels();
  return std::make_unique<CudaBackend>(card, tuning.value_or(default_tuning()));
}

}  // namespace feldspar
