#pragma once

#include <array>
#include <cstddef>

namespace feldspar {

/// Their matrices fill three of the 4 KiB that a kernel's arguments may take.
inline constexpr int most_views_per_launch = 64;

/// The tile kernel's blocks are this many voxels wide and deep; a tile is at most tile_pitch cells
/// wide. A pitch of 8 (mod 16) puts the two rows that a half warp reads in different banks.
inline constexpr int tile_block_side = 16;
inline constexpr int tile_pitch = 40;

/// Where a run's shadow leans, this many rows may share one look-up of its column.
inline constexpr std::array column_spans{10, 6, 3};

/// In half precision, a cell holds two rows that lie so far apart.
inline constexpr int half_row_gap = 4;

struct TileShape {
  /// A block's table of views.
  static constexpr std::size_t table_bytes = std::size_t{80} * most_views_per_launch;

  int slices = 0;   ///< For each thread.
  int rows = 0;     ///< The most that a block needs of one view.
  int span = 0;     ///< One of column_spans, or 0 if upright; in half precision, 8 or 16.
  int row_gap = 0;  ///< As in FilteredCells.

  /// One tile is filled while the other is read.
  std::size_t shared_bytes() const { return 2 * sizeof(float) * 2 * tile_pitch * rows; }
};

}  // namespace feldspar
