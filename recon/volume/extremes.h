#pragma once

#include <algorithm>
#include <cmath>
#include <span>

namespace feldspar {

/// The lowest and highest of the finite values that it is given.
class Extremes {
 public:
  void add(std::span<const float> values) {
    Extremes found = *this;  // A copy stays in registers, as `values` cannot overlap it.
    for (const float value : values) {
      if (std::isfinite(value)) found.widen(value, value);
    }
    *this = found;
  }
  void add(const Extremes& other) { widen(other.lowest_, other.highest_); }

  /// With no values, the lowest is above the highest.
  double lowest() const { return lowest_; }
  double highest() const { return highest_; }

 private:
  void widen(float low, float high) {
    lowest_ = std::min(lowest_, low);
    highest_ = std::max(highest_, high);
  }

  float lowest_ = HUGE_VALF;
  float highest_ = -HUGE_VALF;
};

}  // namespace feldspar
