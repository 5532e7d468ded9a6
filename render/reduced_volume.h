#pragma once

#include <cstdint>
#include <stop_token>
#include <vector>

#include "recon/volume/histogram.h"

namespace feldspar {

/// The levels in one of the cubes that a volume is cut into, to tell quickly where its material is.
struct BlockLevels {
  /// With the voxels around it, which interpolation reaches.
  float lowest = 0, highest = 0;
  float mean = 0;

  /// About how much of it lies above a level, from 0 to 1.
  float fill(double level) const;
};

/// What the 3D view draws: the voxels in 16 bits, or their means if a texture cannot hold them all.
struct ReducedVolume {
  static constexpr double top_level = 65'535;

  Grid grid;
  int factor = 1;    ///< Voxels along each side of a mean.
  ValueRange range;  ///< The values of level 0 and of the top level.
  std::vector<std::uint16_t> levels;

  Grid block_grid;
  int block_side = 1;
  std::vector<BlockLevels> blocks;
  float highest = 0;  ///< Of the levels.
  /// Points around the material, for a camera to fit.
  std::vector<Vec3> outline;

  double level_of(double value) const { return top_level * range.fraction_of(value); }
};

/// What a graphics card takes.
struct TextureRoom {
  std::int64_t bytes = 0;
  std::int64_t side = 2048;
};

int reduction_factor(const Index3& size, TextureRoom room);

ReducedVolume reduced(const Voxels& voxels, const Histogram& histogram, int factor,
                      const std::stop_token& stop = {});

}  // namespace feldspar
