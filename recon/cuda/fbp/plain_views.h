#pragma once

#include "recon/cuda/fbp/filter_kernels.h"

namespace feldspar {

/// A batch of filtered views as plain pixels. They wait in this form where what the backprojection
/// reads depends on several rows.
struct PlainViews {
  float* pixels = nullptr;
  int columns = 0, rows = 0, views = 0;
  float* peak = nullptr;  ///< The largest magnitude that was stored.
  /// Of the footprint, down the columns.
  const float* taps = nullptr;
  int rows_reached = 0;
};

void launch_store(const FilterPiece& piece, const PlainViews& views, cudaStream_t stream);

/// These take the footprint's mean on the way.
void launch_pass_on(const PlainViews& views, const FilteredCells& cells, cudaStream_t stream);
void launch_pass_on(const PlainViews& views, cudaSurfaceObject_t surface, cudaStream_t stream);

}  // namespace feldspar
