// The whole of recon/cuda in a build without CUDA.

#include "recon/cuda/arrays/card_rows.h"
#include "recon/cuda/cuda_backend.h"
#include "recon/cuda/device/device_query.h"
#include "recon/cuda/device/probes.h"

namespace feldspar {

const CudaStatus& cuda_status() {
  static const CudaStatus status{
      .obstacle = CudaObstacle::not_built,
      .explanation = machine_error("This build has no CUDA back end.",
                                   "Build with the default preset, or use --backend cpu.")};
  return status;
}

std::optional<int> installed_cufft_version() { return std::nullopt; }

bool pinning_has_failed() { return false; }

std::unique_ptr<Backend> make_cuda_backend(const CudaDevice& /*card*/,
                                           const std::optional<GpuTuning>& /*tuning*/,
                                           Recorder& /*recorder*/) {
  throw Error(*cuda_status().explanation);
}

void wait_for_card(const ArrayView& /*array*/) { throw Error(*cuda_status().explanation); }

void copy_plane(const ArrayView& /*from*/, const ArrayView& /*to*/) {
  throw Error(*cuda_status().explanation);
}

GpuCeilings measure_gpu_ceilings() { throw Error(*cuda_status().explanation); }

}  // namespace feldspar
