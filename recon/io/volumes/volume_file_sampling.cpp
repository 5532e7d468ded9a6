// Pictures of a volume that stays on disk.

#include <algorithm>
#include <limits>
#include <numeric>

#include "recon/base/parallel.h"
#include "recon/io/images/pixel_runs.h"
#include "recon/io/volumes/volume_file.h"

namespace feldspar {
namespace {

constexpr float no_value = std::numeric_limits<float>::quiet_NaN();
constexpr std::int64_t points_at_once = 16'384;
/// Reading over a gap of up to a page costs less than another call.
constexpr int widest_gap = 1024;

/// One voxel's share in the value at one point.
struct Tap {
  std::int64_t voxel = 0;
  int point = 0;
  float weight = 0;
};

/// None outside the volume. The outer half of an edge voxel takes that voxel's value.
void add_taps(const Index3& size, Vec3 index, Interpolation interpolation, int point,
              std::vector<Tap>& taps) {
  Index3 first{};
  Vec3 beyond;
  for (int axis = 0; axis < 3; ++axis) {
    if (!(index[axis] >= -0.5 && index[axis] < size[axis] - 0.5)) return;
    const double held = std::clamp(index[axis], 0.0, size[axis] - 1.0);
    const double nearest = std::floor(held + 0.5);
    const bool single = interpolation == Interpolation::nearest || std::abs(held - nearest) < 1e-6;
    first[axis] = static_cast<std::int64_t>(single ? nearest : held);
    beyond[axis] = single ? 0 : held - first[axis];
  }
  for (int corner = 0; corner < 8; ++corner) {
    Index3 at = first;
    double weight = 1;
    for (int axis = 0; axis < 3; ++axis) {
      const int next = corner >> axis & 1;
      at[axis] += next;
      weight *= next == 1 ? beyond[axis] : 1 - beyond[axis];
    }
    if (weight == 0) continue;
    taps.push_back(
        {(at[2] * size[1] + at[1]) * size[0] + at[0], point, static_cast<float>(weight)});
  }
}

/// Reads the sorted taps of one slice, and adds each to its point.
void add_slice(const VolumeFile& file, std::span<const Tap> taps, std::vector<float>& values) {
  const Index3& size = file.grid().size;
  std::vector<PixelRun> runs;
  std::vector<int> places;
  places.reserve(taps.size());
  int before = 0;
  for (const Tap& tap : taps) {
    const auto row = static_cast<int>(tap.voxel / size[0] % size[1]);
    const auto column = static_cast<int>(tap.voxel % size[0]);
    if (runs.empty() || runs.back().row != row ||
        column > runs.back().first + runs.back().count + widest_gap) {
      before += runs.empty() ? 0 : runs.back().count;
      runs.push_back({.row = row, .first = column});
    }
    runs.back().count = column - runs.back().first + 1;
    places.push_back(before + runs.back().count - 1);
  }
  std::vector<float> voxels(before + runs.back().count);
  file.read(taps.front().voxel / (size[0] * size[1]), runs, voxels);
  for (std::size_t n = 0; n < taps.size(); ++n) {
    values[taps[n].point] += taps[n].weight * voxels[places[n]];
  }
}

/// At fractional indices; NaN outside.
std::vector<float> values_at(const VolumeFile& file, std::span<const Vec3> indices,
                             Interpolation interpolation, const std::stop_token& stop) {
  const Index3& size = file.grid().size;
  std::vector<Tap> taps;
  for (int point = 0; point < std::ssize(indices); ++point) {
    add_taps(size, indices[point], interpolation, point, taps);
  }
  std::vector<float> values(indices.size(), no_value);
  for (const Tap& tap : taps) values[tap.point] = 0;
  std::ranges::stable_sort(taps, {}, &Tap::voxel);
  const std::int64_t slice_voxels = size[0] * size[1];
  for (auto first = taps.begin(); first != taps.end();) {
    throw_if_stopped(stop);
    const std::int64_t next_slice = (first->voxel / slice_voxels + 1) * slice_voxels;
    const auto end = std::ranges::lower_bound(first, taps.end(), next_slice, {}, &Tap::voxel);
    add_slice(file, {first, end}, values);
    first = end;
  }
  return values;
}

float folded(SlabMode mode, std::span<float> ray) {
  const auto end =
      std::ranges::remove_if(ray, [](float value) { return std::isnan(value); }).begin();
  if (end == ray.begin()) return no_value;
  if (mode == SlabMode::maximum) return *std::max_element(ray.begin(), end);
  if (mode == SlabMode::minimum) return *std::min_element(ray.begin(), end);
  return std::reduce(ray.begin(), end, 0.0) / (end - ray.begin());
}

/// The sides of the smallest blocks of which the volume holds no more than `most_voxels`.
Index3 block_for(const Index3& size, std::int64_t most_voxels) {
  for (std::int64_t side = 1;; ++side) {
    const Index3 block{std::min(side, size[0]), std::min(side, size[1]), std::min(side, size[2])};
    const Box blocks{.size = {size[0] / block[0], size[1] / block[1], size[2] / block[2]}};
    if (blocks.voxels() <= std::max<std::int64_t>(1, most_voxels)) return block;
  }
}

}  // namespace

Image sample_plane(const VolumeFile& file, const Plane& plane, Sampling sampling,
                   const std::stop_token& stop) {
  file.require_unchanged();
  const Grid& grid = file.grid();
  if (plane.pixel_mm >=
      2 * std::max(voxel_pitch_mm(grid, plane.axes.right), voxel_pitch_mm(grid, plane.axes.up))) {
    sampling.interpolation = Interpolation::nearest;
  }
  const double pitch_mm = voxel_pitch_mm(grid, plane.axes.normal());
  const int reach = sampling.reach(grid, plane.axes.normal());
  const int layers = 2 * reach + 1;
  const Vec3 layer_step = index_of(grid, grid.origin + pitch_mm * plane.axes.normal());

  const std::int64_t pixels = std::int64_t{plane.columns} * plane.rows;
  const std::int64_t batch = points_at_once / layers + 1;
  Image image{.columns = plane.columns, .rows = plane.rows, .pixels = std::vector<float>(pixels)};
  parallel_for((pixels + batch - 1) / batch, [&](std::int64_t number) {
    const std::int64_t first = number * batch, end = std::min(first + batch, pixels);
    std::vector<Vec3> indices;
    for (std::int64_t pixel = first; pixel < end; ++pixel) {
      const std::int64_t row = pixel / plane.columns;
      const Vec3 index = index_of(grid, plane.position(pixel % plane.columns, row));
      for (int layer = -reach; layer <= reach; ++layer)
        indices.push_back(index + layer * layer_step);
    }
    std::vector<float> values = values_at(file, indices, sampling.interpolation, stop);
    for (std::int64_t pixel = first; pixel < end; ++pixel) {
      image.pixels[pixel] =
          folded(sampling.slab, std::span(values).subspan((pixel - first) * layers, layers));
    }
  });
  return image;
}

Volume reduced_copy(const VolumeFile& file, std::int64_t most_voxels, const std::stop_token& stop) {
  const Grid& full = file.grid();
  const Index3 block = block_for(full.size, most_voxels);
  const auto width = static_cast<int>(block[0]);
  const auto rows = static_cast<int>(std::min<std::int64_t>(block[1], 2 + block[1] % 2));
  const std::int64_t top = (block[1] - rows) / 2, middle_slice = block[2] / 2;
  Grid grid = full;
  grid.origin = full.position(0.5 * (width - 1), 0.5 * (block[1] - 1), middle_slice);
  for (int axis = 0; axis < 3; ++axis) {
    grid.size[axis] /= block[axis];
    grid.spacing[axis] *= block[axis];
  }

  Volume copy(grid);
  parallel_for(grid.size[2], [&](std::int64_t k) {
    std::vector<float> values(rows * full.size[0]);
    for (std::int64_t j = 0; j < grid.size[1]; ++j) {
      throw_if_stopped(stop);
      file.read({{0, j * block[1] + top, k * block[2] + middle_slice}, {full.size[0], rows, 1}},
                values);
      for (std::int64_t i = 0; i < grid.size[0]; ++i) {
        float sum = 0;
        for (int row = 0; row < rows; ++row) {
          const float* first = &values[row * full.size[0] + i * width];
          sum = std::reduce(first, first + width, sum);
        }
        copy.voxels()[copy.offset(i, j, k)] = sum / (rows * width);
      }
    }
  });
  return copy;
}

}  // namespace feldspar
