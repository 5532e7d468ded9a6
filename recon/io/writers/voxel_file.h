#pragma once

#include <functional>

#include "recon/base/os/file.h"
#include "recon/geometry/grid.h"
#include "recon/io/writers/coding.h"

namespace feldspar {

/// The voxels of a grid as one block of a file, x fastest. Every voxel has its place from the
/// start, so threads and processes write in any order, and a run can be taken up again.
struct VoxelFile {
  const File* file = nullptr;
  std::int64_t offset = 0;
  Grid grid;
  Coding coding;
  /// For 16-bit samples of attenuation whose range is a guess. A row that reaches an end of the
  /// range also goes to its place in this file, as floats. The rest of it is holes.
  const File* outliers = nullptr;

  std::int64_t bytes() const { return grid.voxels() * coding.sample_bytes(); }
  /// A slice in pieces of whole rows, each small enough to be held without regard to any limit.
  std::vector<Box> bands(std::int64_t k) const;
  /// In parallel, but a slice's bands one after another.
  void for_each_band(const std::function<void(const Box&)>& visit) const;

  void write(const Box& box, std::span<const float> attenuation) const;
  /// Only with the default coding, or with `outliers`.
  std::vector<float> read(const Box& box) const;
  void flush() const;
};

/// The coding that `options` ask for, with water or the range measured in `volume`.
Coding measured_coding(const VoxelFile& volume, SampleType type, OutputOptions options);

/// The voxels around a ball (x, y, z, radius) in mm. Throws if its centre is not in the grid.
Box box_around_ball(const Grid& grid, const std::array<double, 4>& ball_mm);

}  // namespace feldspar
