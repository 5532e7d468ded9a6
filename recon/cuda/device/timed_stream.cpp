#include "recon/cuda/device/timed_stream.h"

#include <nvtx3/nvToolsExt.h>

namespace feldspar {
namespace {

struct NvtxRange {
  explicit NvtxRange(Stage stage) { nvtxRangePushA(std::string(stage_name(stage)).c_str()); }
  NvtxRange(const NvtxRange&) = delete;
  NvtxRange& operator=(const NvtxRange&) = delete;
  ~NvtxRange() { nvtxRangePop(); }
};

}  // namespace

void TimedStream::attach(Recorder& recorder) {
  origin_.record(stream_);
  origin_.wait("starting a timer");
  origin_s_ = recorder.elapsed_s();
  recorder_ = &recorder;
}

void TimedStream::detach() noexcept {
  try {
    stream_.finish("finishing");
    collect();
  } catch (const std::exception&) {
    pending_.clear();
  }
  recorder_ = nullptr;
}

Event TimedStream::recorded_event() {
  if (spare_events_.empty()) spare_events_.emplace_back(cudaEventDefault);
  Event event = std::move(spare_events_.back());
  spare_events_.pop_back();
  event.record(stream_);
  return event;
}

void TimedStream::time(Span span, const std::function<void()>& enqueue) {
  const NvtxRange range(span.stage);
  span.lane = lane_;
  Event begin = recorded_event();
  enqueue();
  pending_.push_back({std::move(span), std::move(begin), recorded_event()});
}

void TimedStream::collect() {
  for (; !pending_.empty() && pending_.front().end.has_passed(); pending_.pop_front()) {
    auto& [span, begin, end] = pending_.front();
    span.start_s = origin_s_ + begin.seconds_since(origin_);
    span.duration_s = end.seconds_since(begin);
    recorder_->add(std::move(span));
    spare_events_.push_back(std::move(begin));
    spare_events_.push_back(std::move(end));
  }
}

}  // namespace feldspar
