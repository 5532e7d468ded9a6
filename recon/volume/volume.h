#pragma once

#include <span>

#include "recon/base/large_buffer.h"
#include "recon/geometry/grid.h"

namespace feldspar {

/// Linear attenuation in 1/mm on a grid, in host memory, zero at first.
class Volume {
 public:
  Volume() = default;
  explicit Volume(const Grid& grid)
      : grid_(grid), buffer_(grid.voxels() * sizeof(float)), voxels_(buffer_.as<float>().data()) {}
  /// In memory that the caller keeps.
  Volume(const Grid& grid, float* voxels) : grid_(grid), voxels_(voxels) {}

  const Grid& grid() const { return grid_; }
  std::span<float> voxels() { return {voxels_, static_cast<std::size_t>(grid_.voxels())}; }
  std::span<const float> voxels() const {
    return {voxels_, static_cast<std::size_t>(grid_.voxels())};
  }

  std::int64_t offset(std::int64_t i, std::int64_t j, std::int64_t k) const {
    return (k * grid_.size[1] + j) * grid_.size[0] + i;
  }
  float at(std::int64_t i, std::int64_t j, std::int64_t k) const {
    return voxels_[offset(i, j, k)];
  }

 private:
  Grid grid_;
  LargeBuffer buffer_;
  float* voxels_ = nullptr;
};

}  // namespace feldspar
