#include "recon/io/writers/voxel_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

#include "recon/base/parallel.h"

namespace feldspar {
namespace {

/// Calls `visit(voxel in the grid, voxel in the box, voxels)` for each stretch that both hold in
/// one piece.
template <typename Visitor>
void for_each_run(const Index3& size, const Box& box, Visitor visit) {
  const std::int64_t rows_a_run = box.size[0] == size[0] ? box.size[1] : 1;
  for (std::int64_t k = 0; k < box.size[2]; ++k) {
    for (std::int64_t j = 0; j < box.size[1]; j += rows_a_run) {
      visit(((box.first[2] + k) * size[1] + box.first[1] + j) * size[0] + box.first[0],
            (k * box.size[1] + j) * box.size[0], rows_a_run * box.size[0]);
    }
  }
}

std::array<double, 2> extremes(const VoxelFile& volume) {
  std::vector<float> lowest(volume.grid.size[2], std::numeric_limits<float>::max());
  std::vector<float> highest(volume.grid.size[2], std::numeric_limits<float>::lowest());
  volume.for_each_band([&](const Box& band) {
    const std::int64_t k = band.first[2];
    float low = lowest[k];
    float high = highest[k];
    for (const float value : volume.read(band)) {
      if (!std::isfinite(value)) continue;
      low = std::min(low, value);
      high = std::max(high, value);
    }
    lowest[k] = low;
    highest[k] = high;
  });
  const double low = std::ranges::min(lowest);
  const double high = std::ranges::max(highest);
  if (high > low) return {low, high};
  return high == low ? std::array{low, low + 1} : std::array{0.0, 1.0};
}

double water_in_ball(const VoxelFile& volume, const std::array<double, 4>& ball_mm) {
  const Box box = box_around_ball(volume.grid, ball_mm);
  const Vec3 centre{ball_mm[0], ball_mm[1], ball_mm[2]};
  double sum = 0;
  double count = 0;
  for (std::int64_t k = box.first[2]; k < box.first[2] + box.size[2]; ++k) {
    const std::vector<float> values =
        volume.read({{box.first[0], box.first[1], k}, {box.size[0], box.size[1], 1}});
    for (std::int64_t index = 0; index < std::ssize(values); ++index) {
      const std::int64_t j = box.first[1] + index / box.size[0];
      const Vec3 position = volume.grid.position(box.first[0] + index % box.size[0], j, k);
      if (length(position - centre) > ball_mm[3]) continue;
      sum += values[index];
      ++count;
    }
  }
  if (sum > 0) return sum / count;
  throw input_error(fmt::format("The ball {} holds no water: its {} voxels have no attenuation.",
                                fmt::join(ball_mm, ","), count),
                    "Put --water-ball inside the water, or give --water.");
}

}  // namespace

std::vector<Box> VoxelFile::bands(std::int64_t k) const {
  constexpr std::int64_t band_voxels = 1 << 17;
  const std::int64_t rows = std::max<std::int64_t>(1, band_voxels / grid.size[0]);
  std::vector<Box> result;
  for (std::int64_t j = 0; j < grid.size[1]; j += rows) {
    result.push_back({{0, j, k}, {grid.size[0], std::min(rows, grid.size[1] - j), 1}});
  }
  return result;
}

void VoxelFile::for_each_band(const std::function<void(const Box&)>& visit) const {
  parallel_for(grid.size[2], [&](std::int64_t k) { std::ranges::for_each(bands(k), visit); });
}

void VoxelFile::write(const Box& box, std::span<const float> attenuation) const {
  std::vector<std::byte> scratch;
  const std::span<const std::byte> samples = coding.encode(attenuation, scratch);
  const std::int64_t width = coding.sample_bytes();
  for_each_run(grid.size, box, [&](std::int64_t to, std::int64_t from, std::int64_t count) {
    file->write_at(offset + to * width, samples.subspan(from * width, count * width));
  });
}

std::vector<float> VoxelFile::read(const Box& box) const {
  std::vector<float> values(box.voxels());
  for_each_run(grid.size, box, [&](std::int64_t from, std::int64_t to, std::int64_t count) {
    file->read_at(offset + from * sizeof(float),
                  std::as_writable_bytes(std::span(values).subspan(to, count)));
  });
  return values;
}

Coding measured_coding(const VoxelFile& volume, SampleType type, OutputOptions options) {
  if (options.water_ball_mm) {
    options.water_attenuation = water_in_ball(volume, *options.water_ball_mm);
    options.water_ball_mm.reset();
  }
  if (const std::optional<Coding> coding = fixed_coding(type, options)) return *coding;
  const Coding units{.water_attenuation = options.water_attenuation};
  const auto [lowest, highest] = extremes(volume);
  options.range = {units.value_of(lowest), units.value_of(highest)};
  return *fixed_coding(type, options);
}

Box box_around_ball(const Grid& grid, const std::array<double, 4>& ball_mm) {
  const Vec3 centre{ball_mm[0], ball_mm[1], ball_mm[2]};
  Box box;
  for (int axis = 0; axis < 3; ++axis) {
    const double index = dot(centre - grid.origin, grid.axes[axis]) / grid.spacing[axis];
    const double reach = ball_mm[3] / grid.spacing[axis];
    const double last = grid.size[axis] - 1.0;
    if (index < -0.5 || index > last + 0.5) {
      throw input_error(
          fmt::format("The centre of the ball {} is outside the volume.", fmt::join(ball_mm, ",")),
          "Give --water-ball as X,Y,Z,RADIUS in mm, in the volume's coordinates.");
    }
    box.first[axis] = static_cast<std::int64_t>(std::max(index - reach, 0.0));
    box.size[axis] = static_cast<std::int64_t>(std::min(index + reach + 1, last)) + 1;
    box.size[axis] -= box.first[axis];
  }
  return box;
}

}  // namespace feldspar
