#include "recon/volume/slicing.h"

#include <algorithm>
#include <limits>

namespace feldspar {
namespace {

constexpr float no_value = std::numeric_limits<float>::quiet_NaN();

/// Reads at fractional indices. The outer half of an edge voxel takes that voxel's value.
class Sampler {
 public:
  Sampler(const Voxels& voxels, Interpolation interpolation)
      : interpolation_(interpolation),
        values_(voxels.values),
        row_(voxels.grid.size[0]),
        slice_(row_ * voxels.grid.size[1]) {
    for (int axis = 0; axis < 3; ++axis) {
      centres_.low[axis] = voxels.readable.first[axis];
      centres_.high[axis] = centres_.low[axis] + voxels.readable.size[axis] - 1;
    }
  }

  float operator()(Vec3 index) const {
    const Vec3 low = centres_.low, high = centres_.high;
    const bool inside = index.x >= low.x - 0.5 && index.x < high.x + 0.5 &&
                        index.y >= low.y - 0.5 && index.y < high.y + 0.5 &&
                        index.z >= low.z - 0.5 && index.z < high.z + 0.5;
    if (!inside) return no_value;
    if (interpolation_ == Interpolation::nearest) index = index + Vec3{0.5, 0.5, 0.5};
    const Between x = between(index.x, low.x, high.x);
    const Between y = between(index.y, low.y, high.y);
    const Between z = between(index.z, low.z, high.z);
    const float* corner = values_ + z.first * slice_ + y.first * row_ + x.first;
    if (interpolation_ == Interpolation::nearest) return *corner;

    const auto along_x = [&](const float* at) { return x.mix(at[0], at[x.next]); };
    const auto along_y = [&](const float* at) {
      return y.mix(along_x(at), along_x(at + y.next * row_));
    };
    return z.mix(along_y(corner), along_y(corner + z.next * slice_));
  }

 private:
  struct Between {
    std::int64_t first = 0;
    std::int64_t next = 0;  ///< 0 on a voxel's centre, where the neighbour may not exist.
    float weight = 0;

    float mix(float a, float b) const { return a + weight * (b - a); }
  };

  static Between between(double index, double low, double high) {
    const double held = std::clamp(index, low, high);
    const auto first = static_cast<std::int64_t>(held);
    const auto weight = static_cast<float>(held - first);
    return {.first = first, .next = weight > 0 ? 1 : 0, .weight = weight};
  }

  Interpolation interpolation_;
  const float* values_;
  std::int64_t row_, slice_;
  Bounds centres_;
};

}  // namespace

Vec3 Bounds::corner(int index) const {
  return {index & 1 ? high.x : low.x, index & 2 ? high.y : low.y, index & 4 ? high.z : low.z};
}

Vec3 Bounds::clamped(Vec3 point) const {
  for (int axis = 0; axis < 3; ++axis) point[axis] = std::clamp(point[axis], low[axis], high[axis]);
  return point;
}

void Bounds::include(Vec3 point) {
  for (int axis = 0; axis < 3; ++axis) {
    low[axis] = std::min(low[axis], point[axis]);
    high[axis] = std::max(high[axis], point[axis]);
  }
}

Bounds bounds_of(const Grid& grid) {
  const Bounds faces{{-0.5, -0.5, -0.5},
                     {grid.size[0] - 0.5, grid.size[1] - 0.5, grid.size[2] - 0.5}};
  Bounds bounds = no_bounds;
  for (int corner = 0; corner < 8; ++corner) {
    const Vec3 index = faces.corner(corner);
    bounds.include(grid.position(index.x, index.y, index.z));
  }
  return bounds;
}

Box voxels_within(const Grid& grid, const Bounds& bounds) {
  Bounds indices = no_bounds;
  for (int corner = 0; corner < 8; ++corner) {
    indices.include(index_of(grid, bounds.corner(corner)));
  }
  Box box;
  for (int axis = 0; axis < 3; ++axis) {
    const double size = grid.size[axis];
    const double first = std::clamp(std::ceil(indices.low[axis]), 0.0, size);
    const double end = std::clamp(std::floor(indices.high[axis]) + 1, first, size);
    box.first[axis] = static_cast<std::int64_t>(first);
    box.size[axis] = static_cast<std::int64_t>(end - first);
  }
  return box;
}

Box box_around(const Grid& grid, const Bounds& bounds) {
  constexpr double rounding = 1e-6;
  Box box;
  for (int axis = 0; axis < 3; ++axis) {
    std::array<double, 8> indices{};
    for (int corner = 0; corner < 8; ++corner) {
      indices[corner] =
          std::clamp(index_of(grid, bounds.corner(corner))[axis], 0.0, grid.size[axis] - 1.0);
    }
    const auto [low, high] = std::ranges::minmax(indices);
    box.first[axis] = static_cast<std::int64_t>(low + rounding);
    box.size[axis] = static_cast<std::int64_t>(std::ceil(high - rounding)) - box.first[axis] + 1;
  }
  return box;
}

Grid grid_of(const Grid& grid, const Box& box) {
  Grid part = grid;
  part.size = box.size;
  part.origin = grid.position(box.first[0], box.first[1], box.first[2]);
  return part;
}

bool is_left_handed(const Grid& grid) {
  return dot(grid.axes[0], cross(grid.axes[1], grid.axes[2])) < 0;
}

Vec3 index_of(const Grid& grid, Vec3 point) { return in_steps(grid, point - grid.origin); }

double voxel_pitch_mm(const Grid& grid, Vec3 direction) {
  return 1 / length(in_steps(grid, direction));
}

Vec3 nearest_voxel(const Grid& grid, Vec3 point) {
  Vec3 index = index_of(grid, point);
  for (int axis = 0; axis < 3; ++axis) {
    index[axis] = std::clamp(std::floor(index[axis] + 0.5 + 1e-6), 0.0, grid.size[axis] - 1.0);
  }
  Vec3 centre = grid.position(index.x, index.y, index.z);
  // Rounding would have the middle voxel lie at 7e-15 mm.
  for (int axis = 0; axis < 3; ++axis) {
    if (std::abs(centre[axis]) < 1e-9 * grid.spacing[axis]) centre[axis] = 0;
  }
  return centre;
}

int nearest_axis(Vec3 direction) {
  return std::ranges::max({0, 1, 2}, {}, [&](int axis) { return std::abs(direction[axis]); });
}

bool is_along_an_axis(Vec3 direction) {
  return std::abs(direction[nearest_axis(direction)]) > 1 - 1e-6;
}

Voxels voxels_of(const Volume& volume) {
  const Grid& grid = volume.grid();
  return {.values = volume.voxels().data(), .grid = grid, .readable = {.size = grid.size}};
}

float value_at(const Voxels& voxels, Vec3 point, Interpolation interpolation) {
  return Sampler(voxels, interpolation)(index_of(voxels.grid, point));
}

Plane plane_across(const Bounds& bounds, const PlaneAxes& axes, Vec3 point, int pixels) {
  const Vec3 size = bounds.size(), normal = axes.normal();
  const double side_mm = std::max(std::abs(dot(size, axes.right)), std::abs(dot(size, axes.up)));
  return {.centre = bounds.centre() + dot(point - bounds.centre(), normal) * normal,
          .axes = axes,
          .pixel_mm = side_mm / pixels,
          .columns = pixels,
          .rows = pixels};
}

int Sampling::reach(const Grid& grid, Vec3 normal) const {
  const double reach_mm = std::min(0.5 * thickness_mm, length(bounds_of(grid).size()));
  return slab == SlabMode::single ? 0 : static_cast<int>(reach_mm / voxel_pitch_mm(grid, normal));
}

Image sample_plane(const Voxels& voxels, const Plane& plane, Interpolation interpolation) {
  const Sampler sample(voxels, interpolation);
  const Vec3 column_step = in_steps(voxels.grid, plane.pixel_mm * plane.axes.right);
  Image image{.columns = plane.columns, .rows = plane.rows};
  for (int row = 0; row < plane.rows; ++row) {
    const Vec3 start = index_of(voxels.grid, plane.position(0, row));
    for (int column = 0; column < plane.columns; ++column)
      image.pixels.push_back(sample(start + column * column_step));
  }
  return image;
}

}  // namespace feldspar
