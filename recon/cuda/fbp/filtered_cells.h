#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

#include "recon/cuda/fbp/tile_shape.h"
#include "recon/preprocess/pixel_math.h"

namespace feldspar {

/// Filtered views for the tile kernel. A cell holds a pixel and the step to its right-hand
/// neighbour. Rows and views lie a whole tile of zeros apart, so a tile is copied with no checks.
struct FilteredCells {
  /// One more cell leads up to the first pixel; cells are copied in aligned pairs.
  static constexpr int left_border = tile_pitch + 2;

  float2* cells = nullptr;
  int pitch = 0;
  int top_border = 0;
  int view_rows = 0;  ///< With the top border.
  /// If not 0, value and step are each a pair of halves: of the cell's row, and of the row so much
  /// further down. They are multiplied by half_scale(*peak).
  int row_gap = 0;
  const float* peak = nullptr;

  static FilteredCells sized(int pixel_columns, int pixel_rows, int tile_rows, int row_gap) {
    return {.pitch = (left_border + pixel_columns + 1) / 2 * 2,
            .top_border = tile_rows + row_gap,
            .view_rows = tile_rows + row_gap + pixel_rows,
            .row_gap = row_gap};
  }
  FELDSPAR_HOST_DEVICE std::int64_t index(int view, int column, int row) const {
    return static_cast<std::int64_t>(view * view_rows + top_border + row) * pitch + left_border +
           column;
  }
  std::size_t bytes(int views) const { return sizeof(float2) * index(views, 0, 0); }
};

/// The power of two that leaves a launch's sum of the largest values just within a half's range.
FELDSPAR_HOST_DEVICE float half_scale(float peak) {
  return ldexpf(256, -ilogbf(fmaxf(peak, 1e-20F)));
}

}  // namespace feldspar
