#include "recon/cuda/fbp/backprojector.h"

#include <fmt/format.h>

#include <algorithm>

#include "recon/cuda/device/launch_limit.h"
#include "recon/cuda/fbp/tile_choice.h"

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

/// The square of the least depth, at which a view weighs most.
float weight_unit(const SlabProjection& volume) {
  float nearest = HUGE_VALF;
  for (const VoxelMatrix& view : volume.views) {
    for (const int i : {0, volume.size_i - 1}) {
      for (const int j : {0, volume.size_j - 1}) nearest = std::min(nearest, view.depth(i, j, 0));
    }
  }
  return nearest * nearest;
}

}  // namespace

Backprojector::Backprojector(const PassContext& context, const GpuTuning& tuning,
                             double updates_per_s, cudaStream_t stream)
    : volume_(context.setup.project_slab({.slices = context.setup.grid().size[2]})),
      relay_(context.setup.relay_of({.slices = context.setup.grid().size[2]})),
      relay_views_(context.setup.relay_views()),
      tuning_(tuning),
      updates_per_s_(updates_per_s),
      columns_(context.setup.layout().filtered_columns),
      most_rows_(context.plan.most_rows()),
      batch_views_(context.plan.batch_views),
      wanted_per_slice_(wanted_per_slice(volume_)),
      weight_unit_(weight_unit(volume_)) {
  choose_kernel(context);
  if (tiles_) {
    cell_memory_.resize(cells_for(most_rows_).bytes(batch_views_));
  } else {
    texture_.emplace(columns_, most_rows_, batch_views_, channels());
  }
  relay_memory_.assign(relay_views_, stream);
  const Footprint& footprint = context.setup.footprint();
  if (!in_halves() && footprint.rows_reached() == 0) return;
  plain_memory_.resize(sizeof(float) * columns_ * most_rows_ * batch_views_);
  peak_memory_.resize(sizeof(float));
  plain_ = {.pixels = plain_memory_.as<float>(),
            .columns = columns_,
            .peak = peak_memory_.as<float>(),
            .taps = taps_memory_.assign(std::span(footprint.down), stream),
            .rows_reached = footprint.rows_reached()};
}

void Backprojector::choose_kernel(const PassContext& context) {
  if (relay_.kind != RelayKind::none) {
    why_exact_ = "a helix and stacked circles have no half-precision kernel";
    return;
  }
  const Plan& plan = context.plan;
  const SharedMemory memory{
      static_cast<std::size_t>(device_attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor)),
      static_cast<std::size_t>(device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin))};
  if (context.setup.precision() == Precision::fast) {
    const bool whole_fours = batch_views_ % 4 == 0 || batch_views_ == std::ssize(volume_.views);
    const ViewSequence fours =
        whole_fours && !context.live_views ? in_fours_if_symmetric(volume_) : ViewSequence{};
    const HalfTiles half = has_half_kernels()
                               ? half_tiles(volume_, plan, fours.fours > 0, memory)
                               : HalfTiles{.why_none = "this card is slow in half precision"};
    tiles_ = half.shape;
    why_exact_ = half.why_none;
    if (tiles_ && tiles_->packing == Packing::four_views) sequence_ = fours;
  }
  if (!tiles_) tiles_ = exact_tiles(volume_, plan, tuning_.tile_slices, memory);
}

FilteredCells Backprojector::cells_for(int rows) const {
  FilteredCells cells = FilteredCells::sized(columns_, rows, *tiles_);
  cells.cells = cell_memory_.as<float2>();
  cells.peak = plain_.peak;
  return cells;
}

std::string Backprojector::kernel_name() const {
  if (relay_.kind != RelayKind::none) return "relay texture";
  if (sequence_.fours > 0) return "half-precision shared-memory tiles, four views at once";
  if (tiles_) {
    return fmt::format("{}shared-memory tiles, {} slices a thread",
                       in_halves()        ? "half-precision "
                       : tiles_->span > 0 ? "leaning "
                                          : "",
                       tiles_->slices);
  }
  return fmt::format("{} texture, {} slices a thread",
                     volume_.attitude == Attitude::upright ? "upright" : "general",
                     tuning_.texture_slices);
}

void Backprojector::begin_slab(const Slab& slab, cudaStream_t stream) {
  slab_ = slab;
  plain_.rows = slab.rows.count;
  if (tiles_) {
    cells_ = cells_for(slab.rows.count);
    check(cudaMemsetAsync(cells_.cells, 0, cell_memory_.bytes(), stream),
          "clearing filtered views");
  } else if (slab.rows.count < most_rows_) {
    launch_clear(texture_->surface(), columns_, most_rows_, batch_views_, channels(), stream);
  }
}

void Backprojector::store(const FilterPiece& piece, cudaStream_t stream) const {
  if (plain_.pixels != nullptr) {
    if (piece.first_line == 0)
      check(cudaMemsetAsync(plain_.peak, 0, sizeof(float), stream), "storing filtered rows");
    launch_store(piece, plain_, stream);
    if (piece.ends_batch) pass_on((piece.first_line + piece.lines) / plain_.rows, stream);
  } else if (tiles_) {
    launch_store(piece, cells_, stream);
  } else {
    launch_store(piece, texture_->surface(), stream);
  }
}

void Backprojector::pass_on(int views, cudaStream_t stream) const {
  PlainViews batch = plain_;
  batch.views = views;
  if (tiles_) {
    launch_pass_on(batch, cells_, stream);
  } else {
    launch_pass_on(batch, texture_->surface(), stream);
  }
}

RelayLaunch Backprojector::relay_launch(ViewRange batch) const {
  const auto views = relay_views_.subspan(batch.first, batch.count);
  return {.model = relay_,
          .views = relay_memory_.as<RelayView>() + batch.first,
          .lowest = std::ranges::min(views, {}, &RelayView::lowest).lowest,
          .highest = std::ranges::max(views, {}, &RelayView::highest).highest,
          .rows = slab_.rows.count};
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
                              .weight_unit = weight_unit_,
                              .view_count = batch.count};
  if (sequence_.fours > 0) {
    // A closing view makes a four of its own, with three blank views.
    const int fours = cells_.layers(batch.count);
    launch.view_count = 4 * fours;
    for (int n = 0; n < launch.view_count; ++n) {
      launch.views[n % 4 * fours + n / 4] =
          volume_.views[sequence_.view_at((batch.first + n) % (4 * sequence_.fours))];
    }
  } else {
    std::copy_n(&volume_.views[batch.first], batch.count, launch.views);
  }

  const int slices_at_once =
      items_per_launch(tiles_                           ? tiles_->slices
                       : relay_.kind != RelayKind::none ? relay_run_slices
                                                        : tuning_.texture_slices,
                       static_cast<double>(slice * batch.count), updates_per_s_);
  for (; launch.first_k < end_k; launch.first_k = launch.end_k) {
    launch.end_k = std::min(launch.first_k + slices_at_once, end_k);
    launch.first_slice = first_slice + (launch.first_k - first_k) * launch.slice_stride;
    if (relay_.kind != RelayKind::none) {
      launch_relay_backprojection(launch, relay_launch(batch), texture_->texture(), stream);
    } else if (sequence_.fours > 0) {
      launch_fourfold_backprojection(launch, cells_, *tiles_, stream);
    } else if (in_halves()) {
      launch_half_backprojection(launch, cells_, *tiles_, stream);
    } else if (tiles_) {
      launch_tile_backprojection(launch, cells_, *tiles_, stream);
    } else {
      launch_texture_backprojection(launch, texture_->texture(),
                                    volume_.attitude == Attitude::upright, tuning_, stream);
    }
  }
}

}  // namespace feldspar
