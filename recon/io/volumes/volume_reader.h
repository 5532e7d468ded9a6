#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <stop_token>

#include "recon/io/volumes/volume_source.h"
#include "recon/volume/volume_sink.h"

namespace feldspar {

/// Reads the header alone.
Grid read_grid(const std::filesystem::path& path);

/// Integers that were stored over a range come back as the values that they stand for.
Volume read_volume(const std::filesystem::path& path);

/// The most that a volume may take to be held in memory: most of what is free, within the limit.
std::int64_t volume_memory_bytes(std::optional<std::int64_t> limit_bytes = {});

/// In memory if it fits in `memory_bytes`; otherwise it stays on disk.
VolumeSource open_volume(const std::filesystem::path& path,
                         std::int64_t memory_bytes = volume_memory_bytes(),
                         const std::stop_token& stop = {});

struct Copying {
  std::optional<Box> box;  ///< Empty is the whole volume.
  /// Kept by using fewer threads. One thread needs room for about three slices.
  std::optional<std::int64_t> memory_limit_bytes;
  /// Gets the share that is done, on the caller's thread.
  std::function<void(double)> progress;
};

/// Begins, fills and commits the sink, a few slices at a time. `copying` has no box.
void write_slices(const Grid& grid, const std::function<std::vector<float>(std::int64_t)>& slice,
                  VolumeSink& sink, const Copying& copying, const std::stop_token& stop);

/// The same for the voxels of a volume.
void copy_volume(const VolumeSource& volume, VolumeSink& sink, const Copying& copying = {},
                 const std::stop_token& stop = {});

}  // namespace feldspar
