#include "render/reduced_volume.h"

#include <algorithm>
#include <numeric>

#include "recon/base/error.h"
#include "recon/base/parallel.h"

namespace feldspar {
namespace {

/// VTK draws between voxel centres, so a volume needs two of them along every axis.
Index3 reduced_size(Index3 size, int factor) {
  for (std::int64_t& side : size) side = std::max<std::int64_t>(2, side / factor);
  return size;
}

std::int64_t block_length(std::int64_t side, int factor) {
  return std::clamp<std::int64_t>(side / 2, 1, factor);
}

Grid reduced_grid(const Grid& grid, int factor) {
  Grid result = grid;
  result.size = reduced_size(grid.size, factor);
  Vec3 first;
  for (int axis = 0; axis < 3; ++axis) {
    const double block = grid.size[axis] == 1 ? 0.5 : block_length(grid.size[axis], factor);
    result.spacing[axis] *= block;
    first[axis] = 0.5 * (block - 1);
  }
  result.origin = grid.position(first.x, first.y, first.z);
  return result;
}

struct Block {
  std::int64_t first = 0, end = 0;
};

Block block_at(std::int64_t index, std::int64_t side, int factor) {
  const std::int64_t length = block_length(side, factor);
  const std::int64_t first = std::min(index * length, side - length);
  return {first, first + length};
}

/// The mean of the rows in a block of rows and slices, with NaN counted as `fallback`.
void mean_row(const Voxels& voxels, Block rows, Block slices, float fallback,
              std::vector<float>& mean) {
  const float share = 1.0F / ((rows.end - rows.first) * (slices.end - slices.first));
  std::ranges::fill(mean, 0.0F);
  for (std::int64_t k = slices.first; k < slices.end; ++k) {
    for (std::int64_t j = rows.first; j < rows.end; ++j) {
      const float* row = voxels.row(j, k);
      for (std::size_t i = 0; i < mean.size(); ++i)
        mean[i] += share * (std::isfinite(row[i]) ? row[i] : fallback);
    }
  }
}

BlockLevels levels_in(const ReducedVolume& volume, const Index3& block) {
  const Index3& size = volume.grid.size;
  Index3 first{}, end{};
  for (int axis = 0; axis < 3; ++axis) {
    first[axis] = std::max<std::int64_t>(0, block[axis] * volume.block_side - 1);
    end[axis] = std::min(size[axis], (block[axis] + 1) * volume.block_side + 1);
  }
  std::uint16_t lowest = 65'535, highest = 0;
  std::int64_t sum = 0;
  for (std::int64_t k = first[2]; k < end[2]; ++k) {
    for (std::int64_t j = first[1]; j < end[1]; ++j) {
      const std::uint16_t* row = &volume.levels[(k * size[1] + j) * size[0]];
      for (std::int64_t i = first[0]; i < end[0]; ++i) {
        lowest = std::min(lowest, row[i]);
        highest = std::max(highest, row[i]);
        sum += row[i];
      }
    }
  }
  const auto count = (end[0] - first[0]) * (end[1] - first[1]) * (end[2] - first[2]);
  return {static_cast<float>(lowest), static_cast<float>(highest),
          static_cast<float>(sum) / static_cast<float>(count)};
}

void add_blocks(ReducedVolume& volume, const std::stop_token& stop) {
  constexpr int most_across = 80;
  const int side = volume.block_side =
      std::max<int>(2, (std::ranges::max(volume.grid.size) + most_across - 1) / most_across);
  Grid& grid = volume.block_grid = volume.grid;
  for (std::int64_t& count : grid.size) count = (count + side - 1) / side;
  grid.origin = grid.position(0.5 * (side - 1), 0.5 * (side - 1), 0.5 * (side - 1));
  grid.spacing = side * grid.spacing;
  volume.blocks.resize(grid.voxels());
  parallel_for(grid.size[1] * grid.size[2], [&](std::int64_t row) {
    throw_if_stopped(stop);
    for (std::int64_t i = 0; i < grid.size[0]; ++i)
      volume.blocks[row * grid.size[0] + i] =
          levels_in(volume, {i, row % grid.size[1], row / grid.size[1]});
  });
}

/// The corners of each row's first and last block of material. A speck of noise fills no block.
std::vector<Vec3> outline_of(const ReducedVolume& volume, double level) {
  const Grid& grid = volume.block_grid;
  const auto filled = [level](const BlockLevels& block) { return block.fill(level) > 0.2F; };
  std::vector<Vec3> points;
  for (std::int64_t row = 0; row < grid.size[1] * grid.size[2]; ++row) {
    const auto blocks = std::span(volume.blocks).subspan(row * grid.size[0], grid.size[0]);
    const auto first = std::ranges::find_if(blocks, filled) - blocks.begin();
    if (first == grid.size[0]) continue;
    const auto end = blocks.rend() - std::find_if(blocks.rbegin(), blocks.rend(), filled);
    const std::int64_t j = row % grid.size[1], k = row / grid.size[1];
    const Bounds run{{first - 0.5, j - 0.5, k - 0.5}, {end - 0.5, j + 0.5, k + 0.5}};
    for (int corner = 0; corner < 8; ++corner) {
      const Vec3 index = run.corner(corner);
      points.push_back(grid.position(index.x, index.y, index.z));
    }
  }
  if (points.empty())
    std::ranges::copy(corners(volume.grid, {.size = volume.grid.size}), std::back_inserter(points));
  return points;
}

}  // namespace

float BlockLevels::fill(double level) const {
  return static_cast<float>(
      std::clamp(0.5 + (mean - level) / std::max(1.0F, highest - lowest), 0.0, 1.0));
}

int reduction_factor(const Index3& size, TextureRoom room) {
  for (int factor = 1;; ++factor) {
    const Grid grid{.size = reduced_size(size, factor)};
    const bool fits = 2 * grid.voxels() <= room.bytes && std::ranges::max(grid.size) <= room.side;
    if (fits || grid.voxels() == 8) return factor;
  }
}

ReducedVolume reduced(const Voxels& voxels, const Histogram& histogram, int factor,
                      const std::stop_token& stop) {
  const Index3& full = voxels.grid.size;
  const ValueRange range = histogram.range;
  ReducedVolume result{.grid = reduced_grid(voxels.grid, factor), .factor = factor, .range = range};
  const Index3& size = result.grid.size;
  result.levels.resize(result.grid.voxels());
  // VTK draws nothing of a left-handed grid, so its slices are stored last to first.
  const bool reversed = is_left_handed(result.grid);
  if (reversed) {
    result.grid.origin = result.grid.position(0, 0, size[2] - 1.0);
    result.grid.axes[2] = -result.grid.axes[2];
  }

  parallel_for(size[2], [&](std::int64_t k) {
    throw_if_stopped(stop);
    std::vector<float> row(full[0]);
    const std::int64_t across = block_length(full[0], factor);
    const auto low = static_cast<float>(range.low);
    const auto scale = static_cast<float>(ReducedVolume::top_level / range.width());
    std::uint16_t* out =
        result.levels.data() + (reversed ? size[2] - 1 - k : k) * size[1] * size[0];
    for (std::int64_t j = 0; j < size[1]; ++j) {
      mean_row(voxels, block_at(j, full[1], factor), block_at(k, full[2], factor), low, row);
      for (std::int64_t i = 0; i < size[0]; ++i) {
        const float* first = &row[std::min(i * across, full[0] - across)];
        const float mean = across == 1 ? *first : std::reduce(first, first + across) / across;
        *out++ =
            static_cast<std::uint16_t>(std::clamp((mean - low) * scale + 0.5F, 0.0F, 65'535.0F));
      }
    }
  });
  add_blocks(result, stop);
  result.highest = std::ranges::max(result.blocks, {}, &BlockLevels::highest).highest;
  result.outline = outline_of(result, result.level_of(histogram.threshold));
  return result;
}

}  // namespace feldspar
