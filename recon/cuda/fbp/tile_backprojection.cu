// Backprojection from detector tiles in shared memory; docs/performance.md explains the method.

#include <cuda_pipeline_primitives.h>

#include <cfloat>

#include "recon/cuda/device/handles.h"
#include "recon/cuda/fbp/backprojection.cuh"

namespace feldspar {
namespace {

constexpr int threads = tile_block_side * tile_block_side;
constexpr int whole_group = column_spans[0];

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
  BlockPlane<float> row;    ///< And its step along k.
  BlockPlane<int> column;   ///< And how many voxels along k may share their rows.
  BlockPlane<float> depth;  ///< And its step along k.
  float column_per_k;
};
static_assert(sizeof(BlockView) * most_views_per_launch == TileShape::table_bytes);

template <int Slices>
__device__ BlockView block_view(const BackprojectionLaunch& launch, const FilteredCells& filtered,
                                int view, int block_i, int block_j, int k) {
  const VoxelMatrix& matrix = launch.views[view];
  float left = FLT_MAX, right = -FLT_MAX, top = FLT_MAX, bottom = -FLT_MAX, drift = 0;
  for (int corner = 0; corner < 4; ++corner) {
    const int i = min(block_i + corner % 2 * (tile_block_side - 1), launch.size_i - 1);
    const int j = min(block_j + corner / 2 * (tile_block_side - 1), launch.size_j - 1);
    const RunShadow run = matrix.shadow(i, j, k);
    const float shrink = reciprocal(fmaf(Slices - 1, run.depth_per_k, 1));
    const float height = (Slices - 1) * run.rows_per_k * shrink;
    const float lean = height * run.columns_per_row;
    // A column is looked up as far as three rows past the run's ends.
    const float beyond = 3 * fabsf(run.columns_per_row);
    left = fminf(left, run.column + fminf(lean, 0) - beyond);
    right = fmaxf(right, run.column + fmaxf(lean, 0) + beyond);
    top = fminf(top, run.row);
    bottom = fmaxf(bottom, run.row + height);
    drift =
        fmaxf(drift, fmaxf(fabsf(run.rows_per_k - 1), fabsf(run.rows_per_k * shrink * shrink - 1)));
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
  const float first_depth = depth(block_i, block_j, k);
  const auto from = [&](float origin, const VoxelPlane& plane, auto extra) {
    return BlockPlane<decltype(extra)>{
        fmaf(-origin, depth.per_i, plane.per_i), fmaf(-origin, depth.per_j, plane.per_j),
        fmaf(-origin, first_depth, plane(block_i, block_j, k)), extra};
  };
  const int group = 15 * drift <= 1 ? 16 : 7 * drift <= 1 ? 8 : 3 * drift <= 1 ? 4 : 1;
  return {.tile = {.cells = filtered.cells + filtered.index(view, stored_column, stored_row),
                   .pairs = (__float2int_rd(right + rounding_slack) - first_column) / 2 + 1,
                   .rows = __float2int_rd(bottom + rounding_slack) + 3 - first_row},
          .row = from(first_row, matrix.row, fmaf(-first_row, depth.per_k, matrix.row.per_k)),
          .column = from(first_column, matrix.column, group),
          .depth = {depth.per_i, depth.per_j, first_depth, depth.per_k},
          .column_per_k = fmaf(-first_column, depth.per_k, matrix.column.per_k)};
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
  const float2* cells;  ///< Of the tile's first row: its first, or if upright the run's own.
  float column;         ///< From there.
  float first_row, rows_per_voxel;
  float weight;
  /// Unless upright. At voxel n, the row is further on by bend n².
  float columns_per_row, bend, weight_per_voxel;
};

template <bool Upright>
__device__ Shadow shadow_of(const BlockView& view, const float2* tile, float x, float y) {
  const float magnify = reciprocal(view.depth(x, y));
  const float column = view.column(x, y) * magnify;
  const float row = view.row(x, y) * magnify;
  const float weight = magnify * magnify;
  if constexpr (Upright) {
    const int whole_columns = __float2int_rd(column);
    return {tile + whole_columns, column - whole_columns, row, view.row.extra * magnify, weight};
  } else {
    const float rise = fmaf(-row, view.depth.extra, view.row.extra);
    const float slope = fmaf(-column, view.depth.extra, view.column_per_k) * reciprocal(rise);
    const float shrink = -view.depth.extra * magnify;
    return {tile,
            fmaf(-row, slope, column),
            row,
            rise * magnify,
            weight,
            slope,
            shrink * rise * magnify,
            2 * shrink * weight};
  }
}

/// The rows from `first_row` on, each where the shadow crosses it. The cell is looked up once for
/// `Span` rows, and its slope carries on for the little that the shadow then strays from it.
template <int Span, int Rows>
__device__ void read_rows(float (&values)[Rows], const Shadow& shadow, int first_row) {
  const float2* cells = shadow.cells + first_row * tile_pitch;
  if constexpr (Span == 0) {
#pragma unroll
    for (int n = 0; n < Rows; ++n) {
      const float2 cell = cells[n * tile_pitch];
      values[n] = fmaf(shadow.column, cell.y, cell.x);
    }
  } else {
    constexpr int span = Span < Rows ? Span : Rows;
    constexpr float middle = (span - 1) / 2.0F;
    const float slope = shadow.columns_per_row;
    // From 64 to 128, a float's whole part ends at bit 17; conversions are four times as slow.
    constexpr unsigned bits_of_64 = 0x42800000;
    const float first_column = fmaf(first_row, slope, fmaf(middle, slope, shadow.column + 64));
#pragma unroll
    for (int start = 0; start < Rows; start += span) {
      const float column = start == 0 ? first_column : fmaf(start, slope, first_column);
      const unsigned whole = __float_as_uint(column) & 0xFFFE0000;
      const float share = column - __uint_as_float(whole);
      const auto* own = reinterpret_cast<const float2*>(reinterpret_cast<const char*>(cells) +
                                                        (whole >> 14) - (bits_of_64 >> 14));
#pragma unroll
      for (int n = start; n < start + span && n < Rows; ++n) {
        // At the slightest tilts, two rows share a place that is off by less than 1/256 pixel.
        const float rows_on = (Span == whole_group ? n / 2 * 2 + 0.5F : n) - start - middle;
        const float2 cell = own[n * tile_pitch];
        values[n] = fmaf(rows_on == 0 ? share : fmaf(rows_on, slope, share), cell.y, cell.x);
      }
    }
  }
}

/// With about one row for each voxel, voxel n of a group lies between rows n and n + 2 from the
/// group's first, wherever the group starts. So all indices are fixed, each row is read once, and
/// two saturated shares select the segment: exact bilinear interpolation from Group + 2 reads.
template <int Group, int Span, int Slices>
__device__ void accumulate(float (&sums)[Slices], const Shadow& shadow) {
  const float first_drift = shadow.rows_per_voxel - 1;
  const float least_drift =
      Span == 0 ? first_drift : fmaf(2 * Slices, fminf(shadow.bend, 0), first_drift);
  const float lead = Group == 1 ? 0 : fminf(0, (Group - 1) * least_drift);
#pragma unroll
  for (int first = 0; first < Slices; first += Group) {
    float row = fmaf(first, shadow.rows_per_voxel, shadow.first_row + lead);
    float drift = first_drift, weight = shadow.weight;
    if constexpr (Span > 0) {
      // Along the tangent at the group's middle.
      const float middle = first + (Group - 1) / 2.0F;
      row = fmaf(middle * (2 * first - middle), shadow.bend, row);
      drift = fmaf(2 * middle, shadow.bend, drift);
      weight = fmaf(middle, shadow.weight_per_voxel, weight);
    }
    const int whole_rows = __float2int_rd(row);
    float share = row - whole_rows;
    float values[Group == 1 ? 2 : Group + 2];
    read_rows<Span>(values, shadow, whole_rows);
    if constexpr (Group == 1) {
      sums[first] = fmaf(weight, fmaf(share, values[1] - values[0], values[0]), sums[first]);
    } else {
      share -= lead;
#pragma unroll
      for (int n = 0; n < Group; ++n) {
        const float upper = __saturatef(n == 0 ? share : fmaf(n, drift, share));
        const float lower = __saturatef(n == 0 ? share - 1 : fmaf(n, drift, share - 1));
        const float value = fmaf(lower, values[n + 2] - values[n + 1],
                                 fmaf(upper, values[n + 1] - values[n], values[n]));
        sums[first + n] = fmaf(weight, value, sums[first + n]);
      }
    }
  }
}

template <int Slices, int Span>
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
    const Shadow shadow = shadow_of<Span == 0>(view, shared + filling, x, y);
    __pipeline_wait_prior(0);
    __syncthreads();
    filling = tile_cells - filling;
    if (index + 1 < launch.view_count)
      start_filling(shared + filling, views[index + 1].tile, filtered.pitch);

    const int group = view.column.extra;
    if (group == 16) {
      accumulate<16, Span>(sums, shadow);
    } else if (group == 8) {
      accumulate<8, Span>(sums, shadow);
    } else if (group == 4) {
      accumulate<4, Span>(sums, shadow);
    } else {
      accumulate<1, Span>(sums, shadow);
    }
  }
  add_run(launch, i, j, k, sums);
}

template <int Slices>
auto kernel_for(int span) {
  switch (span) {
    case 0: return backproject_tiles<Slices, 0>;
    case column_spans[0]: return backproject_tiles<Slices, column_spans[0]>;
    case column_spans[1]: return backproject_tiles<Slices, column_spans[1]>;
    default: return backproject_tiles<Slices, column_spans[2]>;
  }
}

}  // namespace

void launch_tile_backprojection(const BackprojectionLaunch& launch, const FilteredCells& views,
                                TileShape shape, cudaStream_t stream) {
  const auto kernel = shape.slices == 32 ? kernel_for<32>(shape.span) : kernel_for<64>(shape.span);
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
  check(cudaFuncGetAttributes(&attributes, backproject_tiles<32, 0>), "loading kernels");
}

}  // namespace feldspar
