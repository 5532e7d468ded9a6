#include "recon/volume/slice_queue.h"

#include <algorithm>

namespace feldspar {

void SliceSet::add(SliceRange range) {
  if (range.count <= 0) return;
  std::vector<SliceRange> joined;
  for (const SliceRange& other : ranges_) {
    if (other.end() < range.first || other.first > range.end()) {
      joined.push_back(other);
    } else {
      const std::int64_t first = std::min(range.first, other.first);
      range = {first, std::max(range.end(), other.end()) - first};
    }
  }
  joined.insert(std::ranges::lower_bound(joined, range.first, {}, &SliceRange::first), range);
  ranges_ = std::move(joined);
}

void SliceSet::remove(SliceRange range) {
  if (range.count <= 0) return;
  std::vector<SliceRange> left;
  for (const SliceRange& other : ranges_) {
    const std::int64_t cut = std::min(range.first, other.end());
    const std::int64_t resumed = std::max(range.end(), other.first);
    if (cut > other.first) left.push_back({other.first, cut - other.first});
    if (resumed < other.end()) left.push_back({resumed, other.end() - resumed});
  }
  ranges_ = std::move(left);
}

std::optional<SliceRange> SliceSet::take(std::int64_t thickness) {
  if (ranges_.empty()) return std::nullopt;
  SliceRange taken = ranges_.front();
  taken.count = std::min(taken.count, thickness - taken.first % thickness);
  remove(taken);
  return taken;
}

std::int64_t SliceSet::count() const {
  std::int64_t sum = 0;
  for (const SliceRange& range : ranges_) sum += range.count;
  return sum;
}

}  // namespace feldspar
