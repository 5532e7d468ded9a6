#pragma once

// Joseph's projector (IEEE Trans. Med. Imaging 1, 1982), written once for the CPU and for CUDA: a
// ray takes one bilinear sample in each slice across the axis that it runs most nearly along.

#include "recon/preprocess/pixel_math.h"

namespace feldspar {

/// A ray walks through fewer than 2³¹ voxels: larger volumes are taken in tiles.
struct VolumeShape {
  int x = 0, y = 0, z = 0;
};

struct PixelVector {
  PixelPlane x, y, z;
};

/// A view's rays, as functions of the pixel.
struct ViewRays {
  PixelVector start, direction;  ///< In voxel indices.
  PixelVector direction_mm;
};

/// One of the two axes that a ray interpolates along.
struct RayTrack {
  float at_zero = 0, per_slice = 0;
  int size = 0, stride = 0;

  FELDSPAR_HOST_DEVICE float operator()(int slice) const {
    return fmaf(static_cast<float>(slice), per_slice, at_zero);
  }
};

struct JosephRay {
  int axis = 0;
  int first = 0, end = 0;  ///< The slices in which it is within a voxel of the volume.
  int stride = 0;
  RayTrack a, b;  ///< The lower axis, then the higher.
  float step_mm = 0;

  /// Drops the slices in which `track` is not between low and high.
  FELDSPAR_HOST_DEVICE void clip(const RayTrack& track, float low, float high) {
    const float slope = fabsf(track.per_slice) > 1e-12F ? track.per_slice : 1e-12F;
    const float one = (low - track.at_zero) / slope;
    const float other = (high - track.at_zero) / slope;
    const float from = fmaxf(static_cast<float>(first), ceilf(fminf(one, other)));
    const float to = fminf(static_cast<float>(end), floorf(fmaxf(one, other)) + 1);
    first = from < to ? static_cast<int>(from) : 0;
    end = from < to ? static_cast<int>(to) : 0;
  }
};

FELDSPAR_HOST_DEVICE JosephRay joseph_ray(const ViewRays& view, VolumeShape shape, float column,
                                          float row) {
  struct Axis {
    float start, direction;
    int size, stride;
  };
  const Axis x{view.start.x(column, row), view.direction.x(column, row), shape.x, 1};
  const Axis y{view.start.y(column, row), view.direction.y(column, row), shape.y, shape.x};
  const Axis z{view.start.z(column, row), view.direction.z(column, row), shape.z,
               shape.x * shape.y};
  int axis = fabsf(x.direction) >= fabsf(y.direction) ? 0 : 1;
  if (fabsf(z.direction) > fmaxf(fabsf(x.direction), fabsf(y.direction))) axis = 2;
  const Axis along = axis == 0 ? x : axis == 1 ? y : z;
  const auto track = [&](Axis across) {
    const float slope = across.direction / along.direction;
    return RayTrack{fmaf(-along.start, slope, across.start), slope, across.size, across.stride};
  };
  const float dx = view.direction_mm.x(column, row);
  const float dy = view.direction_mm.y(column, row);
  const float dz = view.direction_mm.z(column, row);
  JosephRay ray{.axis = axis,
                .end = along.size,
                .stride = along.stride,
                .a = track(axis == 0 ? y : x),
                .b = track(axis == 2 ? y : z),
                .step_mm = sqrtf(dx * dx + dy * dy + dz * dz) / fabsf(along.direction)};
  ray.clip(ray.a, -1, static_cast<float>(ray.a.size));
  ray.clip(ray.b, -1, static_cast<float>(ray.b.size));
  return ray;
}

/// Calls visit(voxel, weight) for the ray's row of the system matrix, over step_mm. The projector
/// and its transpose both come from here, so they match to rounding.
template <typename Visit>
FELDSPAR_HOST_DEVICE void visit_voxels(const JosephRay& ray, const Visit& visit) {
  for (int slice = ray.first; slice < ray.end; ++slice) {
    const float a = ray.a(slice);
    const float b = ray.b(slice);
    const float low_a = floorf(a);
    const float low_b = floorf(b);
    const auto corner = [&](int index_a, int index_b, float weight) {
      if (index_a < 0 || index_a >= ray.a.size || index_b < 0 || index_b >= ray.b.size) return;
      visit(slice * ray.stride + index_a * ray.a.stride + index_b * ray.b.stride, weight);
    };
    const auto i = static_cast<int>(low_a);
    const auto j = static_cast<int>(low_b);
    const float share_a = a - low_a;
    const float share_b = b - low_b;
    corner(i, j, (1 - share_a) * (1 - share_b));
    corner(i + 1, j, share_a * (1 - share_b));
    corner(i, j + 1, (1 - share_a) * share_b);
    corner(i + 1, j + 1, share_a * share_b);
  }
}

}  // namespace feldspar
