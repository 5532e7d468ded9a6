#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "recon/base/recorder.h"
#include "recon/cuda/device/handles.h"

namespace feldspar {

/// A stream whose work is timed with CUDA events, as one lane of the profile. For one thread.
class TimedStream {
 public:
  explicit TimedStream(std::string lane) : lane_(std::move(lane)) {}

  operator cudaStream_t() const { return stream_; }
  void finish(const char* doing) const { stream_.finish(doing); }

  /// Ties the stream's clock to a run's. The stream must be idle.
  void attach(Recorder& recorder);
  /// Waits for the stream and records the rest. Errors are left to whoever was using the stream.
  void detach() noexcept;

  /// Times the work that `enqueue` adds to the stream, and marks it for NVTX.
  void time(Span span, const std::function<void()>& enqueue);
  /// Records the spans that have ended.
  void collect();

 private:
  struct Pending {
    Span span;
    Event begin, end;
  };

  Event recorded_event();

  std::string lane_;
  Stream stream_;
  Event origin_{cudaEventDefault};
  double origin_s_ = 0;
  Recorder* recorder_ = nullptr;
  std::deque<Pending> pending_;
  std::vector<Event> spare_events_;
};

}  // namespace feldspar
