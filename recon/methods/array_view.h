#pragma once

#include <cstdint>

#include "recon/methods/voxel_matrix.h"

namespace feldspar {

/// Floats that the library's caller owns: views or slices, each of rows of adjacent values.
struct ArrayView {
  float* data = nullptr;
  std::int64_t planes = 0, rows = 0, columns = 0;
  std::int64_t plane_stride = 0, row_stride = 0;
  int card = -1;           ///< The GPU that holds it; -1 is the host.
  void* stream = nullptr;  ///< On which its owner may have work pending.

  FELDSPAR_HOST_DEVICE float* row(std::int64_t plane, std::int64_t index) const {
    return data + plane * plane_stride + index * row_stride;
  }
  std::int64_t size() const { return planes * rows * columns; }
  bool is_dense() const {
    return (rows == 1 || row_stride == columns) && (planes == 1 || plane_stride == rows * columns);
  }
  ArrayView part(std::int64_t first_plane, std::int64_t count) const {
    return {row(first_plane, 0), count, rows, columns, plane_stride, row_stride, card, stream};
  }
  /// One of the same shape, without gaps, at `values`.
  ArrayView dense_at(float* values) const {
    return {values, planes, rows, columns, rows * columns, columns, card};
  }
};

}  // namespace feldspar
