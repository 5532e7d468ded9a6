// Backprojection from detector tiles in shared memory; docs/performance.md explains the method.

#include <cuda_pipeline_primitives.h>

#include <cfloat>

#include "recon/cuda/device/handles.h"
#include "recon/cuda/fbp/backprojection.cuh"

namespace feldspar {
namespace {

constexpr int threads = tile_block_side * tile_block_side;

/// A plane over a block's voxels, with a fourth number to fill the 16 bytes that one read fetches.
template <typename Extra>
struct alignas(16) BlockPlane {
  float per_i, per_j, at_first;
  Extra extra;

  __device__ float operator()(float i, float j) const {
    return fmaf(i, per_i, fmaf(j, per_j, at_first));
  }
};

/// The cells of one view that a block needs.
struct alignas(16) Tile {
  const float2* cells;
  int pairs, rows;
};

/// A view's matrix from a block's own voxels to its tile, worked out once for all its threads.
struct BlockView {
  Tile tile;
  BlockPlane<float> row;   ///< And its step along k.
  BlockPlane<int> column;  ///< And how many voxels along k may share their rows.
  BlockPlane<int> depth;
};

template <int Slices>
__device__ BlockView block_view(const BackprojectionLaunch& launch, const FilteredCells& filtered,
                                int view, int block_i, int block_j, int k) {
  const VoxelMatrix& matrix = launch.views[view];
  float left = FLT_MAX, right = -FLT_MAX, top = FLT_MAX, bottom = -FLT_MAX, drift = 0;
  for (int corner = 0; corner < 4; ++corner) {
    const int i = min(block_i + corner % 2 * (tile_block_side - 1), launch.size_i - 1);
    const int j = min(block_j + corner / 2 * (tile_block_side - 1), launch.size_j - 1);
    const float magnify = reciprocal(level(matrix.depth, i, j));
    const float column = level(matrix.column, i, j) * magnify;
    const float row = matrix.row(i, j, k) * magnify;
    const float step = matrix.row.per_k * magnify;
    left = fminf(left, column);
    right = fmaxf(right, column);
    top = fminf(top, row);
    bottom = fmaxf(bottom, row + (Slices - 1) * step);
    drift = fmaxf(drift, fabsf(step - 1));
  }
  constexpr float rounding_slack = 0.02F;
  const int first_column = __float2int_rd(left - rounding_slack) & ~1;
  const int first_row = __float2int_rd(top - rounding_slack) - 1;
  // A tile that lies off the detector is all zeros, and so is the one in the border.
  const int stored_column = min(max(first_column, -FilteredCells::left_border),
                                filtered.pitch - FilteredCells::left_border);
  const int stored_row = min(max(first_row - launch.first_row, -filtered.top_border),
                             filtered.view_rows - filtered.top_border);

  const VoxelPlane& depth = matrix.depth;
  const float first_depth = level(depth, block_i, block_j);
  const auto from = [&](float origin, const VoxelPlane& plane, float first, auto extra) {
    return BlockPlane<decltype(extra)>{fmaf(-origin, depth.per_i, plane.per_i),
                                       fmaf(-origin, depth.per_j, plane.per_j),
                                       fmaf(-origin, first_depth, first), extra};
  };
  const int group = 15 * drift <= 1 ? 16 : 7 * drift <= 1 ? 8 : 3 * drift <= 1 ? 4 : 1;
  return {
      .tile = {.cells = filtered.cells + filtered.index(view, stored_column, stored_row),
               .pairs = (__float2int_rd(right + rounding_slack) - first_column) / 2 + 1,
               .rows = __float2int_rd(bottom + rounding_slack) + 3 - first_row},
      .row = from(first_row, matrix.row, matrix.row(block_i, block_j, k), matrix.row.per_k),
      .column = from(first_column, matrix.column, level(matrix.column, block_i, block_j), group),
      .depth = {depth.per_i, depth.per_j, first_depth}};
}

__device__ void start_filling(float2* shared, const Tile tile, int pitch) {
  constexpr int pairs_across = tile_pitch / 2;
  constexpr int rows_at_once = threads / pairs_across;
  const int pair = threadIdx.x % pairs_across;
  const int first_row = threadIdx.x / pairs_across;
  if (pair < tile.pairs && first_row < rows_at_once) {
    const float2* from = tile.cells + (first_row * pitch + 2 * pair);
    float2* to = shared + 2 * threadIdx.x;
#pragma unroll 1
    for (int row = first_row; row < tile.rows; row += rows_at_once) {
      __pipeline_memcpy_async(to, from, 2 * sizeof(float2));
      from += rows_at_once * pitch;
      to += rows_at_once * tile_pitch;
    }
  }
  __pipeline_commit();
}

/// Where a thread's run of voxels meets a tile.
struct Shadow {
  const float2* column;
  float right_share;
  float first_row, rows_per_voxel;
  float weight;
};

/// With about one row for each voxel, voxel n of a group lies between rows n and n + 2 from the
/// group's first, wherever the group starts. So all indices are fixed, each row is read once, and
/// two saturated shares select the segment: exact bilinear interpolation from Group + 2 reads.
template <int Group, int Slices>
__device__ void accumulate(float (&sums)[Slices], const Shadow& shadow) {
  constexpr int rows = Group == 1 ? 2 : Group + 2;
  const float drift = shadow.rows_per_voxel - 1;
  const float lead = Group == 1 ? 0 : fminf(0, (Group - 1) * drift);
#pragma unroll
  for (int first = 0; first < Slices; first += Group) {
    const float row = fmaf(first, shadow.rows_per_voxel, shadow.first_row + lead);
    const int whole_rows = __float2int_rd(row);
    const float2* cells = shadow.column + whole_rows * tile_pitch;
    float share = row - whole_rows;
    float values[rows];
#pragma unroll
    for (int n = 0; n < rows; ++n) {
      const float2 cell = cells[n * tile_pitch];
      values[n] = fmaf(shadow.right_share, cell.y, cell.x);
    }
    if constexpr (Group == 1) {
      sums[first] = fmaf(shadow.weight, fmaf(share, values[1] - values[0], values[0]), sums[first]);
    } else {
      share -= lead;
#pragma unroll
      for (int n = 0; n < Group; ++n) {
        const float upper = __saturatef(n == 0 ? share : fmaf(n, drift, share));
        const float lower = __saturatef(n == 0 ? share - 1 : fmaf(n, drift, share - 1));
        const float value = fmaf(lower, values[n + 2] - values[n + 1],
                                 fmaf(upper, values[n + 1] - values[n], values[n]));
        sums[first + n] = fmaf(shadow.weight, value, sums[first + n]);
      }
    }
  }
}

template <int Slices>
__global__ void __launch_bounds__(threads, Slices == 32 ? 4 : 2)
    backproject_tiles(const FELDSPAR_GRID_CONSTANT BackprojectionLaunch launch,
                      FilteredCells filtered, int tile_cells) {
  extern __shared__ __align__(16) float2 shared[];
  __shared__ BlockView views[most_views_per_launch];

  const int block_i = blockIdx.x * tile_block_side;
  const int block_j = blockIdx.y * tile_block_side;
  const int k = launch.first_k + blockIdx.z * Slices;
  if (launch.wanted.misses(block_i, block_j, k, tile_block_side, tile_block_side, Slices)) return;
  // Half a warp reads at once. As a square of 4 by 4 voxels it meets at most 8 columns.
  const int i = block_i + threadIdx.x % 4 + threadIdx.x / 16 % 4 * 4;
  const int j = block_j + threadIdx.x / 4 % 4 + threadIdx.x / 64 * 4;
  // Threads past the volume help to fill tiles, and repeat its last voxels.
  const float x = min(i, launch.size_i - 1) - block_i;
  const float y = min(j, launch.size_j - 1) - block_j;

  if (threadIdx.x < launch.view_count) {
    views[threadIdx.x] = block_view<Slices>(launch, filtered, threadIdx.x, block_i, block_j, k);
  }
  __syncthreads();
  int filling = 0;
  start_filling(shared, views[0].tile, filtered.pitch);

  float sums[Slices] = {};
#pragma unroll 1
  for (int index = 0; index < launch.view_count; ++index) {
    const BlockView view = views[index];
    const float magnify = reciprocal(view.depth(x, y));
    const float column = view.column(x, y) * magnify;
    const int whole_columns = __float2int_rd(column);
    const Shadow shadow{.column = shared + filling + whole_columns,
                        .right_share = column - whole_columns,
                        .first_row = view.row(x, y) * magnify,
                        .rows_per_voxel = view.row.extra * magnify,
                        .weight = magnify * magnify};
    __pipeline_wait_prior(0);
    __syncthreads();
    filling = tile_cells - filling;
    if (index + 1 < launch.view_count)
      start_filling(shared + filling, views[index + 1].tile, filtered.pitch);

    const int group = view.column.extra;
    if (group == 16) {
      accumulate<16>(sums, shadow);
    } else if (group == 8) {
      accumulate<8>(sums, shadow);
    } else if (group == 4) {
      accumulate<4>(sums, shadow);
    } else {
      accumulate<1>(sums, shadow);
    }
  }
  add_run(launch, i, j, k, sums);
}

}  // namespace

void launch_tile_backprojection(const BackprojectionLaunch& launch, const FilteredCells& views,
                                TileShape shape, cudaStream_t stream) {
  const auto kernel = shape.slices == 32 ? backproject_tiles<32> : backproject_tiles<64>;
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             static_cast<int>(shape.shared_bytes())),
        "reserving shared memory");
  const dim3 grid(blocks_for(launch.size_i, tile_block_side),
                  blocks_for(launch.size_j, tile_block_side),
                  blocks_for(launch.end_k - launch.first_k, shape.slices));
  kernel<<<grid, threads, shape.shared_bytes(), stream>>>(launch, views, tile_pitch * shape.rows);
  check_launch("backprojecting");
}

void load_tile_kernels() {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, backproject_tiles<32>), "loading kernels");
}

}  // namespace feldspar
