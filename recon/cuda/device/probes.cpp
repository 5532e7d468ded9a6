#include "recon/cuda/device/probes.h"

#include <algorithm>
#include <functional>

#include "recon/cuda/device/device_query.h"
#include "recon/cuda/device/fft_plan.h"
#include "recon/cuda/device/handles.h"
#include "recon/cuda/device/probe_kernels.h"

namespace feldspar {
namespace {

/// The best of a few rounds. `enqueue` returns the amount of work that it adds to the stream.
double best_rate(const Stream& stream, const std::function<double()>& enqueue) {
  const Event begin(cudaEventDefault);
  const Event end(cudaEventDefault);
  double best = 0;
  for (int round = 0; round < 4; ++round) {
    double work = 0;
    begin.record(stream);
    for (int repeat = 0; repeat < 4; ++repeat) work += enqueue();
    end.record(stream);
    end.wait("probing the card");
    best = std::max(best, work / end.seconds_since(begin));
  }
  return best;
}

}  // namespace

GpuCeilings measure_gpu_ceilings() {
  const CudaStatus& status = cuda_status();
  if (status.explanation) throw Error(*status.explanation);
  check(cudaSetDevice(status.chosen_device()->index), "starting the card");

  constexpr std::size_t transfer_bytes = std::size_t{32} << 20;
  constexpr std::size_t half_bytes = std::size_t{256} << 20;  // More than any cache.
  const Stream stream;
  PinnedBuffer host;
  host.reserve(transfer_bytes);
  DeviceBuffer device;
  device.resize(2 * half_bytes);
  check(cudaMemsetAsync(device.as<void>(), 0, device.bytes(), stream), "probing the card");
  const auto copy_rate = [&](void* to, const void* from, std::size_t bytes) {
    return best_rate(stream, [&] {
      check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream), "probing transfers");
      return static_cast<double>(bytes);
    });
  };
  auto* on_device = device.as<std::byte>();
  std::byte* on_host = host.as<std::byte>().data();

  constexpr int row_pixels = 1024;
  const FftPlan plan(2 * row_pixels, 1024);
  const LayeredTexture texture(128, 128, 1);
  const int blocks = 32 * status.chosen_device()->multiprocessors;
  return {.upload_bytes_per_s = copy_rate(on_device, on_host, transfer_bytes),
          .download_bytes_per_s = copy_rate(on_host, on_device, transfer_bytes),
          .memory_bytes_per_s = 2 * copy_rate(on_device + half_bytes, on_device, half_bytes),
          .ramp_pixels_per_s = best_rate(stream,
                                         [&] {
                                           plan.forward(device.as<float2>(), stream);
                                           plan.inverse(device.as<float2>(), stream);
                                           return 2.0 * plan.rows() * row_pixels;
                                         }),
          .texture_updates_per_s = best_rate(
              stream,
              [&] {
                return launch_texture_probe(texture.texture(), device.as<float>(), blocks, stream);
              }),
          .shared_updates_per_s = best_rate(
              stream, [&] { return launch_shared_probe(device.as<float>(), blocks, stream); })};
}

}  // namespace feldspar
