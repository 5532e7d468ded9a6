#include "recon/base/recorder.h"

#include <algorithm>
#include <chrono>

#include "recon/base/os/system.h"

namespace feldspar {
namespace {

// Keeps an overnight run's timeline in a few megabytes; the totals still count every span.
constexpr std::size_t max_spans = 100'000;

}  // namespace

double now_s() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Recorder::Timing::Timing(Recorder& recorder, Span span)
    : recorder_(recorder), span_(std::move(span)) {
  span_.start_s = recorder_.elapsed_s();
}

Recorder::Timing::~Timing() {
  span_.duration_s = recorder_.elapsed_s() - span_.start_s;
  try {
    recorder_.add(std::move(span_));
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): a span is not worth the run.
  }
}

void Recorder::add(Span span) {
  if (whole_ != nullptr) {
    span.lane += lane_suffix_;
    return whole_->add(std::move(span));
  }
  const std::scoped_lock lock(mutex_);
  profile_.row(span.stage, span.filter)
      .add({.calls = 1, .busy_s = span.duration_s, .bytes = span.bytes, .work = span.work});
  if (profile_.spans.size() < max_spans) profile_.spans.push_back(std::move(span));
}

void Recorder::edit(const std::function<void(Profile&)>& change) {
  if (whole_ != nullptr) return whole_->edit(change);
  const std::scoped_lock lock(mutex_);
  change(profile_);
}

void Recorder::begin_again() {
  const std::scoped_lock lock(mutex_);
  profile_.stages.clear();
  profile_.spans.clear();
}

Profile Recorder::snapshot() const {
  if (whole_ != nullptr) return whole_->snapshot();
  const std::scoped_lock lock(mutex_);
  Profile profile = profile_;
  profile.wall_s = elapsed_s();
  profile.peak_host_bytes = peak_host_bytes();
  return profile;
}

}  // namespace feldspar
