#include "recon/cuda/fbp/tile_shape.h"

#include <algorithm>

#include "recon/methods/fbp/plan.h"

namespace feldspar {
namespace {

/// A bound on how far `coordinate` moves when a voxel steps once along both i and j. The numerator
/// of that slope is greatest at a corner of the volume, and the depth is least at one.
float steepest_slope(const SlabProjection& volume, const VoxelPlane& coordinate,
                     const VoxelPlane& depth, int end_k) {
  float numerator = 0;
  float nearest = depth.at_first;
  for (const int i : {0, volume.size_i - 1}) {
    for (const int j : {0, volume.size_j - 1}) {
      nearest = std::min(nearest, depth(i, j, 0));
      for (const int k : {0, end_k}) {
        const float place = coordinate(i, j, k) / depth(i, j, 0);
        numerator = std::max(numerator, std::abs(coordinate.per_i - place * depth.per_i) +
                                            std::abs(coordinate.per_j - place * depth.per_j));
      }
    }
  }
  return numerator / nearest;
}

}  // namespace

std::optional<TileShape> tile_shape_for(const SlabProjection& volume, int slices,
                                        std::size_t most_shared_bytes) {
  if (!volume.upright || volume.size_k < slices / 2) return std::nullopt;
  // A slab's last run reaches past its end.
  const int end_k = volume.size_k + slices;
  float column_slope = 0;
  float row_slope = 0;
  for (const VoxelMatrix& view : volume.views) {
    column_slope = std::max(column_slope, steepest_slope(volume, view.column, view.depth, end_k));
    row_slope = std::max(row_slope, steepest_slope(volume, view.row, view.depth, end_k));
  }
  constexpr float across = tile_block_side - 1;
  // Rounding outward, to pairs of cells and for the rows on either side of a group, adds these.
  constexpr float spare_columns = 4.1F;
  constexpr float spare_rows = 6;
  if (across * column_slope + spare_columns > tile_pitch) return std::nullopt;
  const float rows =
      across * row_slope + static_cast<float>(slices - 1) * volume.most_rows_per_k + spare_rows;
  const TileShape shape{.slices = slices, .rows = static_cast<int>(rows)};
  if (shape.rows > most_border_rows || shape.shared_bytes() > most_shared_bytes)
    return std::nullopt;
  return shape;
}

}  // namespace feldspar
