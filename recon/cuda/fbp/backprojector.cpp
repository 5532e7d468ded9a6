#include "recon/cuda/fbp/backprojector.h"

#include <fmt/format.h>

#include <algorithm>

#include "recon/cuda/device/launch_limit.h"
#include "recon/cuda/fbp/tile_shape.h"

namespace feldspar {
namespace {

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
  // Two blocks must fit a multiprocessor, beside their tables and the driver's share.
  const std::size_t shared_bytes =
      device_attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor) / 2 - 6144;
  if (slices == 64 && 2 * runs(64) < 1.1 * runs(32)) {
    if (const auto shape = tile_shape_for(volume, 64, shared_bytes)) return shape;
  }
  return slices > 0 ? tile_shape_for(volume, 32, shared_bytes) : std::nullopt;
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
  if (tiles_) return fmt::format("shared-memory tiles, {} slices a thread", tiles_->slices);
  return fmt::format("{} texture, {} slices a thread", volume_.upright ? "upright" : "general",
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
      launch_texture_backprojection(launch, texture_->texture(), volume_.upright, tuning_, stream);
    }
  }
}

}  // namespace feldspar
