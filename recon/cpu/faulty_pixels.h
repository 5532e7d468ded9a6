#pragma once

#include <cstdint>
#include <span>

namespace feldspar {

struct FaultyPixels {
  std::int64_t not_finite = 0;    ///< Those that fail is_usable().
  std::int64_t not_positive = 0;  ///< Among the others.
};

/// With vectors, since every pixel on its way to a GPU passes here.
FaultyPixels count_faulty(std::span<const float> pixels);
FaultyPixels count_faulty(std::span<const std::uint16_t> pixels);

}  // namespace feldspar
