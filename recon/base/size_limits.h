#pragma once

#include <cstdint>

namespace feldspar {

inline constexpr int max_detector_side = 16'384;
/// Of tables, lists and sequences in a file.
inline constexpr int max_nesting = 64;
inline constexpr int max_views = 100'000;
inline constexpr std::int64_t max_volume_side = 16'384;

}  // namespace feldspar
