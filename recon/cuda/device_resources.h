#pragma once

#include <array>
#include <optional>

#include "recon/cuda/device/fft_plan.h"
#include "recon/cuda/device/timed_stream.h"
#include "recon/methods/array_view.h"
#include "recon/methods/fbp/plan.h"
#include "recon/methods/gpu_tuning.h"

namespace feldspar {

/// Pinned memory, and the end of the transfer that last used it.
struct TransferSlot {
  PinnedBuffer memory;
  Event transferred;
};

/// What is slow to make, and so is kept from run to run. It holds no GPU memory to speak of.
struct DeviceResources {
  int device = 0;
  GpuTuning tuning;
  double updates_per_s = 0;  ///< The texture units' nominal rate.

  TimedStream upload{"GPU upload"};
  TimedStream compute{"GPU compute"};
  TimedStream download{"GPU download"};
  std::array<TransferSlot, staging_buffers> staging;
  std::array<TransferSlot, download_buffers> landing;
  std::optional<FftPlan> fft;
  Event owners_work;

  void reserve(const Plan& plan, Recorder& recorder) {
    const int rows = plan.fft_rows / 2;
    if (!fft || fft->length() != plan.fft_length || fft->rows() != rows) {
      const auto timing = recorder.time(Stage::fft_plans);
      fft.emplace(plan.fft_length, rows);
    }
    const auto timing = recorder.time(Stage::allocate);
    for (TransferSlot& slot : staging) slot.memory.reserve(plan.staging_bytes());
    for (TransferSlot& slot : landing) slot.memory.reserve(plan.download_bytes());
  }

  /// As in Operators.
  void follow(const ArrayView& array) const {
    check(cudaSetDevice(device), "choosing the card");
    if (array.card < 0) return;
    owners_work.record(static_cast<cudaStream_t>(array.stream));
    owners_work.hold_back(compute);
  }

  void attach(Recorder& recorder) {
    for (TimedStream* stream : {&upload, &compute, &download}) stream->attach(recorder);
  }
  void detach() noexcept {
    for (TimedStream* stream : {&upload, &compute, &download}) stream->detach();
  }
};

}  // namespace feldspar
