#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <vector>

namespace feldspar {

/// Slices of the kernel grid, which lie across the rotation axis.
struct SliceRange {
  std::int64_t first = 0;
  std::int64_t count = 0;

  std::int64_t end() const { return first + count; }
  bool operator==(const SliceRange&) const = default;
};

class SliceSet {
 public:
  SliceSet() = default;
  explicit SliceSet(SliceRange range) { add(range); }

  void add(SliceRange range);
  void remove(SliceRange range);
  /// Removes the first slices, up to the next multiple of `thickness`. They then lie within one
  /// slab of any plan of that thickness.
  std::optional<SliceRange> take(std::int64_t thickness);

  std::int64_t count() const;
  /// In order, and apart from each other.
  const std::vector<SliceRange>& ranges() const { return ranges_; }

 private:
  std::vector<SliceRange> ranges_;
};

/// Deals slices to workers as each becomes free, so that unequal ones all stay busy. It knows
/// nothing of plans: every worker cuts slabs to suit its own memory. Any thread may call it.
class SliceQueue {
 public:
  virtual ~SliceQueue() = default;

  /// As SliceSet::take().
  virtual std::optional<SliceRange> take(std::int64_t thickness) = 0;
  /// The sink has been given all these slices.
  virtual void finish(SliceRange /*slices*/) {}

  /// Slices that an earlier run or another process has finished.
  virtual std::int64_t finished_elsewhere() const { return 0; }
  virtual int processes() const { return 1; }
};

/// The queue of a run that has every slice to itself.
class PlainQueue final : public SliceQueue {
 public:
  explicit PlainQueue(std::int64_t slices) : waiting_({0, slices}) {}

  std::optional<SliceRange> take(std::int64_t thickness) override {
    const std::scoped_lock lock(mutex_);
    return waiting_.take(thickness);
  }

 private:
  std::mutex mutex_;
  SliceSet waiting_;
};

}  // namespace feldspar
