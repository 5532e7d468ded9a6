#include "recon/io/writers/voxel_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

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

/// The 16-bit sample at `index`, counted from the lowest of its type.
std::uint16_t steps_at(const Coding& coding, std::span<const std::byte> samples,
                       std::size_t index) {
  std::uint16_t bits = 0;
  std::memcpy(&bits, &samples[index * sizeof bits], sizeof bits);
  return bits ^ (coding.type == SampleType::int16 ? 0x8000 : 0);
}

bool is_an_end(std::uint16_t steps) { return steps == 0 || steps == 0xFFFF; }

bool reaches_an_end(const Coding& coding, std::span<const std::byte> samples) {
  // With no early exit, the loop is vectorised.
  std::uint16_t found = 0;
  for (std::size_t i = 0; i < samples.size() / 2; ++i)
    found |= static_cast<std::uint16_t>(is_an_end(steps_at(coding, samples, i)));
  return found != 0;
}

/// Writes those rows of `values` whose samples reach an end. They follow each other from `voxel`.
void keep_outliers(const VoxelFile& volume, std::int64_t voxel, std::int64_t row,
                   std::span<const float> values, std::span<const std::byte> samples) {
  for (std::int64_t first = 0, end = 0; first < std::ssize(values); first = end += row) {
    while (end < std::ssize(values) &&
           reaches_an_end(volume.coding, samples.subspan(2 * end, 2 * row)))
      end += row;
    volume.outliers->write_at((voxel + first) * std::int64_t{sizeof(float)},
                              std::as_bytes(values.subspan(first, end - first)));
  }
}

/// Reads `values`, which follow each other from `voxel`, from the samples and the outliers.
void read_with_outliers(const VoxelFile& volume, std::int64_t voxel, std::span<float> values) {
  const Coding& coding = volume.coding;
  std::vector<std::byte> samples(2 * values.size());
  volume.file->read_at(volume.offset + 2 * voxel, samples);
  const double lowest = coding.intercept + coding.slope * coding.sample_range()[0];
  const auto steps = [&](std::int64_t i) { return steps_at(coding, samples, i); };
  std::int64_t first = 0;
  std::int64_t end = std::ssize(values);
  for (std::int64_t i = 0; i < end; ++i)
    values[i] = static_cast<float>(lowest + coding.slope * steps(i));
  if (!reaches_an_end(coding, samples)) return;

  while (!is_an_end(steps(first))) ++first;
  while (!is_an_end(steps(end - 1))) --end;
  std::vector<float> floats(end - first);
  volume.outliers->read_at((voxel + first) * std::int64_t{sizeof(float)},
                           std::as_writable_bytes(std::span(floats)));
  for (std::int64_t i = first; i < end; ++i) {
    if (is_an_end(steps(i))) values[i] = floats[i - first];
  }
}

std::array<double, 2> extremes(const VoxelFile& volume) {
  std::vector<Extremes> slices(volume.grid.size[2]);
  volume.for_each_band([&](const Box& band) { slices[band.first[2]].add(volume.read(band)); });
  Extremes all;
  for (const Extremes& slice : slices) all.add(slice);
  const double low = all.lowest();
  const double high = all.highest();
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
    const std::span<const std::byte> run = samples.subspan(from * width, count * width);
    file->write_at(offset + to * width, run);
    if (outliers != nullptr)
      keep_outliers(*this, to, box.size[0], attenuation.subspan(from, count), run);
  });
}

std::vector<float> VoxelFile::read(const Box& box) const {
  std::vector<float> values(box.voxels());
  for_each_run(grid.size, box, [&](std::int64_t from, std::int64_t to, std::int64_t count) {
    const std::span<float> run = std::span(values).subspan(to, count);
    if (outliers != nullptr) return read_with_outliers(*this, from, run);
    file->read_at(offset + from * sizeof(float), std::as_writable_bytes(run));
  });
  return values;
}

void VoxelFile::flush() const {
  file->flush();
  if (outliers != nullptr && outliers->size() > 0) outliers->flush();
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
