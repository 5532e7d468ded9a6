#include "recon/io/writers/checkpoints.h"

namespace feldspar {

Checkpoints::Checkpoints(std::int64_t slices, const SliceSet& kept, Secure secure)
    : kept_(kept.count()),
      secure_(std::move(secure)),
      waiting_({0, slices}),
      securing_([this](const std::stop_token& stop) { secure_until(stop); }) {
  for (const SliceRange& range : kept.ranges()) waiting_.remove(range);
}

void Checkpoints::throw_if_failed() {
  const std::scoped_lock lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
}

std::optional<SliceRange> Checkpoints::take(std::int64_t thickness) {
  throw_if_failed();
  const std::scoped_lock lock(mutex_);
  return waiting_.take(thickness);
}

void Checkpoints::start_early() {
  const std::scoped_lock lock(mutex_);
  if (any_finished_) return;
  early_voxels_ = true;
  changed_.notify_all();
}

void Checkpoints::finish(SliceRange slices) {
  const std::scoped_lock lock(mutex_);
  any_finished_ = true;
  unsecured_.add(slices);
  changed_.notify_all();
}

void Checkpoints::wait_until_secured() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return failure_ || unsecured_.count() == 0; });
  if (failure_) std::rethrow_exception(failure_);
}

void Checkpoints::secure_until(const std::stop_token& stop) {
  try {
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [this] { return early_voxels_ || unsecured_.count() > 0; })) {
      early_voxels_ = false;
      const SliceSet slices = unsecured_;
      lock.unlock();
      secure_(slices);
      lock.lock();
      for (const SliceRange& range : slices.ranges()) unsecured_.remove(range);
      changed_.notify_all();
    }
  } catch (...) {
    // For good: after a failed flush, the next may succeed although voxels have been lost.
    const std::scoped_lock lock(mutex_);
    failure_ = std::current_exception();
    changed_.notify_all();
  }
}

}  // namespace feldspar
