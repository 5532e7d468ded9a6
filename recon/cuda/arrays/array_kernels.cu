#include "recon/cuda/arrays/array_kernels.h"
#include "recon/cuda/device/handles.h"

// A warp takes a row.
namespace feldspar {
namespace {

constexpr int lanes = 32, rows_at_once = 8;

__device__ std::int64_t own_line() { return std::int64_t{blockIdx.x} * rows_at_once + threadIdx.y; }

__global__ void copy_array(ArrayView from, ArrayWindow window, ArrayView to) {
  const auto plane = static_cast<int>(own_line() / to.rows),
             row = static_cast<int>(own_line() % to.rows);
  if (plane >= to.planes) return;
  const float* __restrict__ in =
      from.row(window.sequence.view_at(window.first_place + plane),
               max(0, min(window.first_row + row, static_cast<int>(from.rows) - 1)));
  float* __restrict__ out = to.row(plane, row);
#pragma unroll 8
  for (int column = threadIdx.x; column < to.columns; column += lanes) out[column] = in[column];
}

__global__ void mask_rows(ArrayView volume, const int2* __restrict__ kept) {
  const std::int64_t line = own_line();
  if (line >= volume.planes * volume.rows) return;
  float* row = volume.row(line / volume.rows, line % volume.rows);
  const auto [first, end] = kept[line];
  for (int column = threadIdx.x; column < first; column += lanes) row[column] = 0;
  for (int column = end + threadIdx.x; column < volume.columns; column += lanes) row[column] = 0;
}

unsigned row_blocks(const ArrayView& array) {
  return blocks_for(array.planes * array.rows, rows_at_once);
}

}  // namespace

void launch_array_copy(const ArrayView& from, ArrayWindow window, const ArrayView& to,
                       cudaStream_t stream) {
  copy_array<<<row_blocks(to), dim3(lanes, rows_at_once), 0, stream>>>(from, window, to);
  check_launch("copying an array");
}

void launch_masking(const ArrayView& volume, const int2* kept, cudaStream_t stream) {
  mask_rows<<<row_blocks(volume), dim3(lanes, rows_at_once), 0, stream>>>(volume, kept);
  check_launch("masking the volume");
}

}  // namespace feldspar
