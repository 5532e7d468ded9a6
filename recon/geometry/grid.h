#pragma once

#include <array>
#include <cstdint>

#include "recon/base/vec3.h"

namespace feldspar {

using Index3 = std::array<std::int64_t, 3>;

/// Voxel centres in mm. Values are stored with x varying fastest, then y, then z.
struct Grid {
  Index3 size{};
  Vec3 spacing{1, 1, 1};
  Vec3 origin;  ///< The centre of voxel (0, 0, 0).
  /// The unit direction of each index axis.
  std::array<Vec3, 3> axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

  std::int64_t voxels() const { return size[0] * size[1] * size[2]; }
  Vec3 step(int axis) const { return spacing[axis] * axes[axis]; }
  Vec3 position(double i, double j, double k) const {
    return origin + i * step(0) + j * step(1) + k * step(2);
  }
  bool operator==(const Grid&) const = default;
};

inline Grid centred_grid(Index3 size, Vec3 spacing) {
  Grid grid{.size = size, .spacing = spacing};
  grid.origin = -0.5 * grid.position(size[0] - 1.0, size[1] - 1.0, size[2] - 1.0);
  return grid;
}

/// A block of voxels of a grid.
struct Box {
  Index3 first{};
  Index3 size{};

  std::int64_t voxels() const { return size[0] * size[1] * size[2]; }
  bool operator==(const Box&) const = default;
};

/// The centres of a box's eight corner voxels.
inline std::array<Vec3, 8> corners(const Grid& grid, const Box& box) {
  std::array<Vec3, 8> result;
  for (int corner = 0; corner < 8; ++corner) {
    const auto index = [&](int axis) {
      return static_cast<double>(box.first[axis] + ((corner >> axis) & 1) * (box.size[axis] - 1));
    };
    result[corner] = grid.position(index(0), index(1), index(2));
  }
  return result;
}

/// A displacement in mm as so many steps along each of the grid's axes.
inline Vec3 in_steps(const Grid& grid, Vec3 displacement) {
  Vec3 steps;
  for (int axis = 0; axis < 3; ++axis) {
    const Vec3 normal = cross(grid.step((axis + 1) % 3), grid.step((axis + 2) % 3));
    steps[axis] = dot(normal, displacement) / dot(normal, grid.step(axis));
  }
  return steps;
}

}  // namespace feldspar
