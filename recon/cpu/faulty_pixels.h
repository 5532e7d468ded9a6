#pragma once

#include <cstdint>
#include <span>

namespace feldspar {

struct FaultyPixels {
  std::int64_t not_finite = 0;    ///< Those that fail is_usable().
  std::int64_t not_positive = 0;  ///< Among the others.
};

FaultyPixels count_faulty(std::span<const float> pixels);
FaultyPixels count_faulty(std::span<const std::uint16_t> pixels);

struct PixelGlance {
  bool all_finite = true;  ///< False also for some that are only very large.
  bool all_positive = true;
};

/// Several times as quick as counting, since every pixel on its way to a GPU passes here.
PixelGlance glance_at(std::span<const float> pixels);
PixelGlance glance_at(std::span<const std::uint16_t> pixels);

}  // namespace feldspar
