#include "recon/cuda/download.h"

#include <algorithm>

namespace feldspar {

void download(DeviceResources& resources, std::span<const float> values, std::int64_t piece,
              const std::function<void(std::int64_t first, std::span<float>)>& consume) {
  constexpr const char* doing = "downloading a result";
  check(cudaSetDevice(resources.device), doing);
  TimedStream& stream = resources.download;
  const std::int64_t count = std::ssize(values);
  const auto slot_of = [&](std::int64_t first) -> const TransferSlot& {
    return resources.landing[first / piece % download_buffers];
  };
  const auto landed = [&](std::int64_t first) {
    return slot_of(first).memory.as<float>().first(std::min(piece, count - first));
  };
  const auto request = [&](std::int64_t first) {
    const std::span<float> to = landed(first);
    stream.time({.stage = Stage::download, .bytes = static_cast<std::int64_t>(to.size_bytes())},
                [&] {
                  check(cudaMemcpyAsync(to.data(), values.data() + first, to.size_bytes(),
                                        cudaMemcpyDeviceToHost, stream),
                        doing);
                });
    slot_of(first).transferred.record(stream);
  };

  request(0);
  for (std::int64_t first = 0; first < count; first += piece) {
    if (first + piece < count) request(first + piece);
    slot_of(first).transferred.wait(doing);
    consume(first, landed(first));
    stream.collect();
  }
}

}  // namespace feldspar
