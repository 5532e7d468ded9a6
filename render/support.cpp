#include "render/support.h"

#include <algorithm>

#include "recon/base/error.h"
#include "recon/base/parallel.h"

namespace feldspar {

float background_of(const Voxels& voxels) {
  std::vector<float> values;
  for (const Vec3 corner : corners(voxels.grid, voxels.readable)) {
    const float value = value_at(voxels, corner, Interpolation::nearest);
    values.push_back(std::isfinite(value) ? value : 0);
  }
  std::ranges::sort(values);
  return values[3];
}

Bounds support_of(const Voxels& voxels, const std::stop_token& stop) {
  const Grid& grid = voxels.grid;
  const auto holds = [air = background_of(voxels)](float value) { return value != air; };
  std::vector<Bounds> slices(grid.size[2], no_bounds);
  parallel_for(grid.size[2], [&](std::int64_t k) {
    throw_if_stopped(stop);
    for (std::int64_t j = 0; j < grid.size[1]; ++j) {
      const std::span row(voxels.row(j, k), grid.size[0]);
      const auto first = std::ranges::find_if(row, holds) - row.begin();
      if (first == grid.size[0]) continue;
      const auto end = row.rend() - std::find_if(row.rbegin(), row.rend(), holds);
      const Bounds run = bounds_of(grid_of(grid, {{first, j, k}, {end - first, 1, 1}}));
      slices[k].include(run.low);
      slices[k].include(run.high);
    }
  });
  std::erase(slices, no_bounds);
  Bounds all = slices.empty() ? bounds_of(grid) : no_bounds;
  for (const Bounds& slice : slices) {
    all.include(slice.low);
    all.include(slice.high);
  }
  return all;
}

}  // namespace feldspar
