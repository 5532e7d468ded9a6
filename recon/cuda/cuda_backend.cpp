#include "recon/cuda/cuda_backend.h"

#include <algorithm>
#include <future>

#include "recon/cuda/device/card_choice.h"
#include "recon/cuda/fbp/backprojection.h"
#include "recon/cuda/fbp/filter_kernels.h"
#include "recon/cuda/passes.h"

namespace feldspar {
namespace {

class CudaBackend final : public Backend {
 public:
  CudaBackend(const CudaDevice& card, const GpuTuning& tuning) : card_(card) {
    resources_.device = card.index;
    resources_.tuning = tuning;
    resources_.updates_per_s = card.updates_per_s();
  }

  CudaBackend(const CudaBackend&) = delete;
  CudaBackend& operator=(const CudaBackend&) = delete;
  // cuFFT frees a plan on the current card.
  ~CudaBackend() override { static_cast<void>(cudaSetDevice(card_.index)); }

  std::string name() const override { return "cuda"; }
  std::string device() const override { return card_.name; }
  int card() const override { return card_.index; }

  Capacity capacity(const Options& options) const override {
    check(cudaSetDevice(card_.index), "choosing the card");
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "measuring free GPU memory");
    // The rest is left to the desktop and the 3D view.
    const auto usable = static_cast<std::int64_t>(0.8 * static_cast<double>(free));
    return {.separate_device_memory = true,
            .device_bytes = std::min(usable, options.gpu_memory_limit_bytes.value_or(usable)),
            .batch_views = resources_.tuning.batch_views,
            .filter_bytes = std::int64_t{resources_.tuning.filter_mebibytes} << 20,
            .updates_per_s = 2 * resources_.updates_per_s,
            .filtered_pixels_per_s = 0.04 * resources_.updates_per_s,
            .transfer_bytes_per_s = 2e10};
  }

  void warm_up(const Plan& plan, Recorder& recorder) override {
    check(cudaSetDevice(card_.index), "choosing the card");
    resources_.reserve(plan, recorder);
  }

  std::unique_ptr<FdkPass> start_fdk(const PassContext& context) override {
    warm_up(context.plan, context.recorder);
    return start_cuda_fdk(context, resources_);
  }

  std::unique_ptr<ResidentFdk> start_resident_fdk(
      const PassContext& context, std::span<const std::array<int, 2>> kept) override {
    warm_up(context.plan, context.recorder);
    return start_cuda_resident_fdk(context, kept, resources_);
  }

  std::unique_ptr<Operators> start_operators(Recorder& recorder,
                                             const std::stop_token& /*stop*/) override {
    check(cudaSetDevice(card_.index), "choosing the card");
    return make_cuda_operators(recorder, resources_);
  }

 private:
  CudaDevice card_;
  DeviceResources resources_;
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
  {
    const auto timing = recorder.time(Stage::kernel_load);
    load_filter_kernels();
    load_texture_kernels();
    load_tile_kernels();
  }
  // A cuFFT that is older than the card loads, and then fails every plan. Only here can a run
  // still turn to the CPU.
  const auto timing = recorder.time(Stage::fft_plans);
  const FftPlan trial(256, 1);
  return std::make_unique<CudaBackend>(card, tuning.value_or(default_tuning(card)));
}

}  // namespace feldspar
