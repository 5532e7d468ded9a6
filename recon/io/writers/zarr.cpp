// OME-Zarr 0.4, which is Zarr 2: a folder of chunks for each level of a pyramid.

#include <zstd.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "recon/base/parallel.h"
#include "recon/io/writers/formats.h"

namespace feldspar {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

constexpr std::int64_t chunk_side = 64;
// These two keep the conversion within 50 MB, whatever the volume's size.
constexpr std::int64_t band_width = 4 * chunk_side;
constexpr int most_threads = 8;
// Higher levels gain little on noisy voxels, and would be slower than most networks.
constexpr int zstd_level = 1;

enum class Compressor { none, zstd };

/// With a checksum, so that damage cannot pass for voxels.
std::vector<std::byte> zstd_frame(std::span<const std::byte> bytes) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                     ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, zstd_level);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::vector<std::byte> frame(ZSTD_compressBound(bytes.size()));
  const std::size_t size =
      ZSTD_compress2(context.get(), frame.data(), frame.size(), bytes.data(), bytes.size());
  // With room for the worst case, only memory can be lacking.
  if (ZSTD_isError(size) != 0) throw std::bad_alloc();
  frame.resize(size);
  return frame;
}

std::int64_t chunks_in(std::int64_t voxels) { return (voxels + chunk_side - 1) / chunk_side; }

/// Each voxel stands for 2 x 2 x 2 of `grid`.
Grid halved(const Grid& grid) {
  return {.size = {(grid.size[0] + 1) / 2, (grid.size[1] + 1) / 2, (grid.size[2] + 1) / 2},
          .spacing = 2 * grid.spacing,
          .origin = grid.position(0.5, 0.5, 0.5),
          .axes = grid.axes};
}

/// The means of 2 x 2 x 2 voxels, or of fewer at an odd end.
void write_halved(const Box& band, const std::vector<float>& values, const VoxelFile& coarser) {
  const Box half{{band.first[0] / 2, band.first[1] / 2, band.first[2] / 2},
                 halved({.size = band.size}).size};
  const auto at = [&](std::int64_t i, std::int64_t j, std::int64_t k) {
    const Index3& size = band.size;
    return values[(std::min(k, size[2] - 1) * size[1] + std::min(j, size[1] - 1)) * size[0] +
                  std::min(i, size[0] - 1)];
  };
  std::vector<float> means;
  means.reserve(half.voxels());
  for (std::int64_t k = 0; k < band.size[2]; k += 2) {
    for (std::int64_t j = 0; j < band.size[1]; j += 2) {
      for (std::int64_t i = 0; i < band.size[0]; i += 2) {
        float sum = 0;
        for (int n = 0; n < 8; ++n) sum += at(i + n % 2, j + n / 2 % 2, k + n / 4);
        means.push_back(sum / 8);
      }
    }
  }
  coarser.write(half, means);
}

/// Part of a row of chunks. Chunks at an edge have the full size too.
void write_chunks(const Box& band, const std::vector<float>& values, const Coding& coding,
                  Compressor compressor, const fs::path& folder) {
  fs::create_directories(folder);
  std::vector<std::byte> scratch;
  for (std::int64_t left = 0; left < band.size[0]; left += chunk_side) {
    std::vector<float> chunk(chunk_side * chunk_side * chunk_side);
    for (std::int64_t k = 0; k < band.size[2]; ++k) {
      for (std::int64_t j = 0; j < band.size[1]; ++j) {
        std::copy_n(&values[(k * band.size[1] + j) * band.size[0] + left],
                    std::min(chunk_side, band.size[0] - left),
                    &chunk[(k * chunk_side + j) * chunk_side]);
      }
    }
    const std::span<const std::byte> samples = coding.encode(chunk, scratch);
    File::open_for_writing(folder / std::to_string((band.first[0] + left) / chunk_side))
        .write_at(0, compressor == Compressor::zstd ? zstd_frame(samples) : samples);
  }
}

void write_level(const VoxelFile& level, const VoxelFile& coarser, const Coding& coding,
                 Compressor compressor, const fs::path& folder) {
  const Index3& size = level.grid.size;
  const auto write_row = [&](std::int64_t index) {
    const std::int64_t y = index % chunks_in(size[1]);
    const std::int64_t z = index / chunks_in(size[1]);
    for (std::int64_t left = 0; left < size[0]; left += band_width) {
      const Box band{
          {left, y * chunk_side, z * chunk_side},
          {std::min(band_width, size[0] - left), std::min(chunk_side, size[1] - y * chunk_side),
           std::min(chunk_side, size[2] - z * chunk_side)}};
      const std::vector<float> values = level.read(band);
      write_chunks(band, values, coding, compressor,
                   folder / std::to_string(z) / std::to_string(y));
      write_halved(band, values, coarser);
    }
  };
  with_threads(std::min(current_threads(), most_threads),
               [&] { parallel_for(chunks_in(size[1]) * chunks_in(size[2]), write_row); });
  constexpr std::array types{"<f4", "|u1", "<u2", "<i2"};
  const json array{
      {"zarr_format", 2},
      {"shape", {size[2], size[1], size[0]}},
      {"chunks", {chunk_side, chunk_side, chunk_side}},
      {"dtype", types[static_cast<int>(coding.type)]},
      {"order", "C"},
      {"dimension_separator", "/"},
      {"fill_value", 0},
      {"compressor",
       compressor == Compressor::zstd ? json{{"id", "zstd"}, {"level", zstd_level}} : json()},
      {"filters", nullptr}};
  replace_file(folder / ".zarray", array.dump(2), Flush::no);
}

json dataset_of(int level, const Grid& grid) {
  // Version 0.4 has no rotation, so positions are along the grid's own axes.
  const auto along = [&](int axis) { return dot(grid.origin, grid.axes[axis]); };
  const json scale{{"type", "scale"}, {"scale", {grid.spacing.z, grid.spacing.y, grid.spacing.x}}};
  const json shift{{"type", "translation"}, {"translation", {along(2), along(1), along(0)}}};
  return {{"path", std::to_string(level)}, {"coordinateTransformations", {scale, shift}}};
}

json attributes_of(const json& datasets, const Grid& grid, const Coding& coding) {
  json axes;
  for (const char* name : {"z", "y", "x"}) {
    axes.push_back({{"name", name}, {"type", "space"}, {"unit", "millimeter"}});
  }
  const json pyramid{{"version", "0.4"}, {"type", "mean"}, {"axes", axes}, {"datasets", datasets}};
  json own{{"format_version", 1},
           {"grid_mm", grid_text(grid)},
           {"value_unit", coding.unit()},
           {"rescale_slope", coding.slope},
           {"rescale_intercept", coding.intercept}};
  if (coding.water_attenuation) own["water_attenuation"] = *coding.water_attenuation;
  return {{"multiscales", json::array({pyramid})}, {"feldspar", own}};
}

void write_pyramid(const VoxelFile& volume, const Coding& coding, Compressor compressor,
                   const fs::path& target) {
  fs::create_directory(target);
  // Each level is made from the one before it, which lies in this file.
  const File scratch = File::open_for_writing(target / "levels");
  VoxelFile level = volume;
  json datasets;
  for (std::int64_t offset = 0;; offset += level.bytes()) {
    const VoxelFile coarser{.file = &scratch, .offset = offset, .grid = halved(level.grid)};
    const int number = static_cast<int>(datasets.size());
    write_level(level, coarser, coding, compressor, target / std::to_string(number));
    datasets.push_back(dataset_of(number, level.grid));
    if (std::ranges::max(level.grid.size) <= chunk_side) break;
    level = coarser;
  }
  fs::remove(scratch.path());
  replace_file(target / ".zattrs", attributes_of(datasets, volume.grid, coding).dump(2), Flush::no);
  replace_file(target / ".zgroup", json{{"zarr_format", 2}}.dump(2), Flush::no);
}

}  // namespace

std::int64_t zarr_bytes(const Grid& grid, std::int64_t sample_bytes) {
  std::int64_t bytes = 0;
  for (Grid level = grid;; level = halved(level)) {
    std::int64_t padded_voxels = 1;
    for (const std::int64_t side : level.size) padded_voxels *= chunks_in(side) * chunk_side;
    bytes += padded_voxels * sample_bytes + halved(level).voxels() * std::int64_t{sizeof(float)};
    if (std::ranges::max(level.size) <= chunk_side) return bytes;
  }
}

void convert_to_zarr(const VoxelFile& volume, const Coding& coding, const fs::path& target) {
  write_pyramid(volume, coding, Compressor::none, target);
}

void convert_to_zstd_zarr(const VoxelFile& volume, const Coding& coding, const fs::path& target) {
  write_pyramid(volume, coding, Compressor::zstd, target);
}

}  // namespace feldspar
