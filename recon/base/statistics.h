#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace feldspar {

/// The value with `share` of the others below it. There must be at least one, and no NaN.
template <typename T>
T quantile(std::vector<T> values, double share) {
  const auto place = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, place);
  return *place;
}

inline float median_of_five(const std::array<float, 5>& v) {
  const float low = std::max(std::min(v[0], v[1]), std::min(v[2], v[3]));
  const float high = std::min(std::max(v[0], v[1]), std::max(v[2], v[3]));
  return std::clamp(v[4], std::min(low, high), std::max(low, high));
}

}  // namespace feldspar
