#include "recon/engine/backends.h"

#include "recon/cpu/cpu_backend.h"
#include "recon/cuda/cuda_backend.h"
#include "recon/cuda/device/card_choice.h"
#include "recon/engine/tuning_store.h"

namespace feldspar {

std::vector<Processor> Backends::cuda_workers(const Options& options, Recorder& recorder) {
  const std::vector<CudaDevice> cards = [&] {
    const auto timing = recorder.time(Stage::context);
    return chosen_cards(options.devices, cuda_status());
  }();
  std::vector<Processor> workers;
  std::map<int, std::size_t> used;
  for (const CudaDevice& card : cards) {
    auto& started = cuda_[card.index];
    if (used[card.index] == started.size()) {
      started.push_back(
          make_cuda_backend(card, tuning_ ? tuning_ : saved_tuning(tuning_key(card)), recorder));
    }
    Backend& backend = *started[used[card.index]++];
    workers.push_back({backend, backend.capacity(options)});
    workers.back().capacity.device_bytes /=
        std::ranges::count(cards, card.index, &CudaDevice::index);
  }
  return workers;
}

Backends::Choice Backends::choose(const Options& options, Recorder& recorder) {
  if (!cpu_) cpu_ = make_cpu_backend();
  Choice cpu{.workers = {{*cpu_, cpu_->capacity(options)}}};
  if (options.backend == BackendChoice::cpu) return cpu;
  try {
    if (cuda_failure_) throw Error(*cuda_failure_);
    return {cuda_workers(options, recorder)};
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::input || options.backend == BackendChoice::cuda) throw;
    cpu.fallback_reason = error.what();
    return cpu;
  }
}

void Backends::give_up_cuda(const Error& cause) {
  cuda_failure_ = cause;
  cuda_.clear();
}

}  // namespace feldspar
