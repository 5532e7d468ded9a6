#pragma once

#include <cstdint>
#include <stop_token>
#include <vector>

#include "recon/volume/histogram.h"

namespace feldspar {

/// What the 3D view draws: 16-bit means of blocks of voxels, small enough for a texture.
struct ReducedVolume {
  static constexpr double top_level = 65'535;

  Grid grid;
  int factor = 1;    ///< Voxels along each side of a block.
  ValueRange range;  ///< The values of level 0 and of the top level.
  std::vector<std::uint16_t> levels;

  double level_of(double value) const { return top_level * range.fraction_of(value); }
};

enum class Detail {
  standard,  ///< A sixteenth of the volume's bytes, but no less than 16 MiB and no more than 256
             ///< MiB.
  high,      ///< Up to 1 GiB.
};

int reduction_factor(const Index3& size, Detail detail);

/// `coarser` multiplies the factor that the detail asks for.
ReducedVolume reduced(const Voxels& voxels, ValueRange range, Detail detail,
                      const std::stop_token& stop = {}, int coarser = 1);

}  // namespace feldspar
