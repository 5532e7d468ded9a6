#include "recon/cuda/fbp/backprojector.h"

#include <fmt/format.h>

#include <algorithm>

#include "recon/cuda/device/launch_limit.h"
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
      for (const int k : {0, end_k}) {
        nearest = std::min(nearest, depth(i, j, k));
        const float place = coordinate(i, j, k) / depth(i, j, k);
        numerator = std::max(numerator, std::abs(coordinate.per_i - place * depth.per_i) +
                                            std::abs(coordinate.per_j - place * depth.per_j));
      }
    }
  }
  return numerator / nearest;
}

/// The longest span within which a shadow strays no more than 0.045 pixel from its middle.
std::optional<int> column_span(const SlabProjection& volume) {
  if (volume.attitude == Attitude::upright) return 0;
  // Past this slant, a group's rows lie more than 1/500 of a pixel off their tangent.
  if (volume.attitude == Attitude::oblique || volume.most_depth_per_k > 3.5e-5F)
    return std::nullopt;
  for (const int span : column_spans) {
    if (volume.most_columns_per_row * static_cast<float>(span - 1) / 2 <= 0.045F) return span;
  }
  return std::nullopt;
}

/// The tiles that any block of `volume` needs, with runs of `slices` voxels. Empty if the detector
/// leans too far, or the voxels are too coarse for tiles to pay or to fit.
std::optional<TileShape> tile_shape_for(const SlabProjection& volume, int slices,
                                        std::size_t most_shared_bytes) {
  const std::optional<int> span = column_span(volume);
  if (!span || volume.size_k < slices / 2) return std::nullopt;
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
  const float height = static_cast<float>(slices - 1) * volume.most_rows_per_k + spare_rows;
  if (across * column_slope + height * volume.most_columns_per_row + spare_columns > tile_pitch)
    return std::nullopt;
  const TileShape shape{
      .slices = slices, .rows = static_cast<int>(across * row_slope + height), .span = *span};
  if (shape.rows > most_border_rows || shape.shared_bytes() > most_shared_bytes)
    return std::nullopt;
  return shape;
}

std::int64_t wanted_per_slice(const SlabProjection& volume) {
  std::int64_t count = 0;
  for (int j = 0; j < volume.size_j; j += tile_block_side) {
    for (int i = 0; i < volume.size_i; i += tile_block_side) {
      if (volume.wanted.misses(i, j, 0, tile_block_side, tile_block_side, volume.size_k)) continue;
      count += std::int64_t{std::min(tile_block_side, volume.size_i - i)} *
               std::min(tile_block_side, volume.size_j - j);
    }
  }
  return count;
}

std::optional<TileShape> choose_tiles(const SlabProjection& volume, const Plan& plan, int slices) {
  const auto runs = [&](int length) {
    double count = 0;
    for (const Slab& slab : plan.slabs) count += blocks_for(slab.slices, length);
    return count;
  };
  if (slices == 0) return std::nullopt;
  // Beside the blocks' tables and the driver's share.
  const auto room_of = [&](int blocks) {
    return device_attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor) / blocks -
           TileShape::table_bytes - 1024;
  };
  if (slices == 64 && 2 * runs(64) < 1.1 * runs(32)) {
    if (const auto shape = tile_shape_for(volume, 64, room_of(2))) return shape;
  }
  // Turing's multiprocessors have room for only one block at one voxel a pixel.
  const std::size_t block_limit = device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  return tile_shape_for(volume, 32, std::min(room_of(1), block_limit - TileShape::table_bytes));
}

}  // namespace

Backprojector::Backprojector(const FdkSetup& setup, const Plan& plan, const GpuTuning& tuning,
                             double updates_per_s)
    : volume_(setup.project_slab({.slices = setup.grid().size[2]})),
      tuning_(tuning),
      updates_per_s_(updates_per_s),
      columns_(setup.layout().filtered_columns),
      most_rows_(plan.most_rows()),
      batch_views_(plan.batch_views),
      tiles_(choose_tiles(volume_, plan, tuning.tile_slices)),
      wanted_per_slice_(wanted_per_slice(volume_)) {
  if (tiles_) {
    cell_memory_.resize(
        FilteredCells::sized(columns_, most_rows_, tiles_->rows).bytes(batch_views_));
  } else {
    texture_.emplace(columns_, most_rows_, batch_views_);
  }
}

std::string Backprojector::kernel_name() const {
  if (tiles_) {
    return fmt::format("{}shared-memory tiles, {} slices a thread",
                       tiles_->span > 0 ? "leaning " : "", tiles_->slices);
  }
  return fmt::format("{} texture, {} slices a thread",
                     volume_.attitude == Attitude::upright ? "upright" : "general",
                     tuning_.texture_slices);
}

void Backprojector::begin_slab(const Slab& slab, cudaStream_t stream) {
  slab_ = slab;
  if (tiles_) {
    cells_ = FilteredCells::sized(columns_, slab.rows.count, tiles_->rows);
    cells_.cells = cell_memory_.as<float2>();
    check(cudaMemsetAsync(cells_.cells, 0, cell_memory_.bytes(), stream),
          "clearing filtered views");
  } else if (slab.rows.count < most_rows_) {
    launch_clear(texture_->surface(), columns_, most_rows_, batch_views_, stream);
  }
}

void Backprojector::store(const FilterPiece& piece, cudaStream_t stream) const {
  if (tiles_) {
    launch_store(piece, cells_, stream);
  } else {
    launch_store(piece, texture_->surface(), stream);
  }
}

void Backprojector::backproject(ViewRange batch, float* slab, cudaStream_t stream) const {
  const std::int64_t slice = volume_.slice_voxels();
  const bool reversed = volume_.reversed;
  const auto first_k = static_cast<int>(reversed ? volume_.size_k - slab_.first_slice - slab_.slices
                                                 : slab_.first_slice);
  const int end_k = first_k + static_cast<int>(slab_.slices);
  float* const first_slice = reversed ? slab + (slab_.slices - 1) * slice : slab;
  BackprojectionLaunch launch{.slice_stride = reversed ? -slice : slice,
                              .size_i = volume_.size_i,
                              .size_j = volume_.size_j,
                              .first_k = first_k,
                              .first_row = slab_.rows.first,
                              .wanted = volume_.wanted,
                              .view_count = batch.count};
  std::copy_n(&volume_.views[batch.first], batch.count, launch.views);

  const int slices_at_once =
      items_per_launch(tiles_ ? tiles_->slices : tuning_.texture_slices,
                       static_cast<double>(slice * batch.count), updates_per_s_);
  for (; launch.first_k < end_k; launch.first_k = launch.end_k) {
    launch.end_k = std::min(launch.first_k + slices_at_once, end_k);
    launch.first_slice = first_slice + (launch.first_k - first_k) * launch.slice_stride;
    if (tiles_) {
      launch_tile_backprojection(launch, cells_, *tiles_, stream);
    } else {
      launch_texture_backprojection(launch, texture_->texture(),
                                    volume_.attitude == Attitude::upright, tuning_, stream);
    }
  }
}

}  // namespace feldspar
