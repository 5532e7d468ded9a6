#include "render/reduced_volume.h"

#include <algorithm>
#include <numeric>

#include "recon/base/error.h"
#include "recon/base/parallel.h"

namespace feldspar {
namespace {

constexpr std::int64_t longest_texture_side = 2048;
constexpr std::int64_t mebi = std::int64_t{1} << 20;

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
      for (std::int64_t i = 0; i < voxels.grid.size[0]; ++i) {
        const float value = voxels.at(i, j, k);
        mean[i] += share * (std::isfinite(value) ? value : fallback);
      }
    }
  }
}

}  // namespace

int reduction_factor(const Index3& size, Detail detail) {
  const std::int64_t most_voxels =
      detail == Detail::high ? 512 * mebi
                             : std::clamp(Grid{.size = size}.voxels() / 8, 8 * mebi, 128 * mebi);
  for (int factor = 1;; ++factor) {
    const Grid grid{.size = reduced_size(size, factor)};
    if (grid.voxels() <= most_voxels && std::ranges::max(grid.size) <= longest_texture_side) {
      return factor;
    }
  }
}

ReducedVolume reduced(const Voxels& voxels, ValueRange range, Detail detail,
                      const std::stop_token& stop, int coarser) {
  const Index3& full = voxels.grid.size;
  const int factor = coarser * reduction_factor(full, detail);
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
    std::uint16_t* out =
        result.levels.data() + (reversed ? size[2] - 1 - k : k) * size[1] * size[0];
    for (std::int64_t j = 0; j < size[1]; ++j) {
      mean_row(voxels, block_at(j, full[1], factor), block_at(k, full[2], factor), range.low, row);
      for (std::int64_t i = 0; i < size[0]; ++i) {
        const auto [first, end] = block_at(i, full[0], factor);
        const double mean = std::reduce(row.data() + first, row.data() + end, 0.0) / (end - first);
        const double level = std::clamp(result.level_of(mean) + 0.5, 0.0, result.top_level);
        *out++ = static_cast<std::uint16_t>(level);
      }
    }
  });
  return result;
}

}  // namespace feldspar
