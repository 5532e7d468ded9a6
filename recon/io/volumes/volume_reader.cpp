#include "recon/io/volumes/volume_reader.h"

#include <algorithm>

#include "recon/base/os/system.h"
#include "recon/base/parallel.h"
#include "recon/base/text.h"
#include "recon/io/input_file.h"
#include "recon/io/volumes/volume_file.h"

namespace feldspar {
namespace {

constexpr std::int64_t most_reduced_voxels = std::int64_t{32} << 20;

std::int64_t float_bytes(std::int64_t voxels) { return voxels * sizeof(float); }

Volume read_whole(const VolumeFile& file, const std::stop_token& stop) {
  const Index3& size = file.grid().size;
  Volume volume(file.grid());
  parallel_for(size[2], [&](std::int64_t k) {
    throw_if_stopped(stop);
    file.read({{0, 0, k}, {size[0], size[1], 1}},
              volume.voxels().subspan(volume.offset(0, 0, k), size[0] * size[1]));
  });
  return volume;
}

/// Readers and writers hold a slice as stored and as floats; OME-Zarr's writer, 64 x 64 rows.
int threads_within(std::int64_t memory_bytes, const Index3& size) {
  const std::int64_t thread_bytes =
      3 * float_bytes(size[0] * std::max<std::int64_t>(size[1], 4096));
  return static_cast<int>(
      std::clamp<std::int64_t>(memory_bytes / thread_bytes, 1, current_threads()));
}

}  // namespace

Grid read_grid(const fs::path& path) { return VolumeFile(path).grid(); }

Volume read_volume(const fs::path& path) {
  const VolumeFile file(path);
  const std::int64_t bytes = float_bytes(file.grid().voxels());
  if (bytes > available_host_bytes()) {
    throw machine_error(fmt::format("{} needs {} of memory, and only {} are free.", path_text(path),
                                    bytes_text(bytes), bytes_text(available_host_bytes())),
                        "Close other programs, or use a smaller region or a coarser grid.");
  }
  return read_whole(file, {});
}

std::int64_t volume_memory_bytes(std::optional<std::int64_t> limit_bytes) {
  const std::int64_t most_of_free = available_host_bytes() / 10 * 7;
  return std::min(limit_bytes.value_or(most_of_free), most_of_free);
}

VolumeSource open_volume(const fs::path& path, std::int64_t memory_bytes,
                         const std::stop_token& stop) {
  const VolumeFile file(path);
  if (float_bytes(file.grid().voxels()) <= memory_bytes) {
    return {std::make_shared<Volume>(read_whole(file, stop)), file.unit()};
  }
  const std::int64_t voxels = std::min(most_reduced_voxels, memory_bytes / 4 / float_bytes(1));
  return {file, memory_bytes, std::make_shared<Volume>(reduced_copy(file, voxels, stop))};
}

void write_slices(const Grid& grid, const std::function<std::vector<float>(std::int64_t)>& slice,
                  VolumeSink& sink, const Copying& copying, const std::stop_token& stop) {
  const Index3& size = grid.size;
  const int threads = threads_within(volume_memory_bytes(copying.memory_limit_bytes), size);
  sink.begin(grid);
  for (std::int64_t first = 0; first < size[2]; first += threads) {
    const std::int64_t count = std::min<std::int64_t>(threads, size[2] - first);
    parallel_for(count, [&](std::int64_t n) {
      sink.write({{0, 0, first + n}, {size[0], size[1], 1}}, slice(first + n));
    });
    if (copying.progress) copying.progress(1.0 * (first + count) / size[2]);
  }
  throw_if_stopped(stop);
  with_threads(threads, [&] { sink.commit(); });
}

void copy_volume(const VolumeSource& volume, VolumeSink& sink, const Copying& copying,
                 const std::stop_token& stop) {
  const Box box = copying.box.value_or(Box{.size = volume.grid().size});
  const auto slice = [&](std::int64_t k) {
    std::vector<float> values(box.size[0] * box.size[1]);
    volume.read({{box.first[0], box.first[1], box.first[2] + k}, {box.size[0], box.size[1], 1}},
                values, stop);
    return values;
  };
  write_slices(grid_of(volume.grid(), box), slice, sink, copying, stop);
}

}  // namespace feldspar
