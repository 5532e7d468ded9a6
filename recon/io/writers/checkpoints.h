#pragma once

#include <condition_variable>
#include <functional>
#include <thread>

#include "recon/volume/slice_queue.h"

namespace feldspar {

/// Deals the slices that are still wanted, and has finished ones secured on a thread of its own, so
/// that no worker waits for the disk.
class Checkpoints final : public SliceQueue {
 public:
  using Secure = std::function<void(const SliceSet&)>;

  Checkpoints(std::int64_t slices, const SliceSet& kept, Secure secure);

  /// These three throw what securing earlier slices has thrown.
  void throw_if_failed();
  std::optional<SliceRange> take(std::int64_t thickness) override;
  void wait_until_secured();

  /// Voxels have been written. Until the first slices are finished, this has an empty set secured,
  /// so that the disk does not stand idle.
  void start_early();
  void finish(SliceRange slices) override;
  std::int64_t finished_elsewhere() const override { return kept_; }

 private:
  void secure_until(const std::stop_token& stop);

  std::int64_t kept_;
  Secure secure_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  SliceSet waiting_;
  SliceSet unsecured_;
  bool any_finished_ = false;
  bool early_voxels_ = false;
  std::exception_ptr failure_;
  std::jthread securing_;  ///< Last, so that it ends first. It secures all that is finished.
};

}  // namespace feldspar
