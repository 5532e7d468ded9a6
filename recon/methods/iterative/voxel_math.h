#pragma once

// The iterative methods' formulas for one pixel or voxel, written once for the CPU and for CUDA.

#include "recon/methods/iterative/joseph.h"

namespace feldspar {

/// How a plain backprojection changes the volume.
struct VoxelUpdate {
  /// Takes the mean over the views that see the voxel, instead of their sum.
  bool average = false;
  float scale = 1;
  bool non_negative = false;
  /// Keeps the greater of the voxel and the change, instead of adding them.
  bool greatest = false;
  /// Takes the volume as zeros, whatever it holds.
  bool from_zero = false;

  FELDSPAR_HOST_DEVICE float operator()(float voxel, float sum, float views_seeing) const {
    if (from_zero) voxel = 0;
    const float change = scale * (average ? sum / fmaxf(views_seeing, 1e-2F) : sum);
    if (greatest) return change > voxel ? change : voxel;
    const float value = voxel + change;
    return non_negative && value < 0 ? 0 : value;
  }
};

/// What a pixel does with its ray's length in the volume.
enum class RayLengths { divide, store };

FELDSPAR_HOST_DEVICE float with_length(RayLengths use, const JosephRay& ray, float pixel) {
  if (ray.end == ray.first) return 0;
  const auto slices = static_cast<float>(ray.end - ray.first);
  // A ray that only grazes the volume would blow its noise up, so it counts as this many slices.
  constexpr float fewest_slices = 4;
  return use == RayLengths::store ? ray.step_mm * slices
                                  : pixel / (ray.step_mm * fmaxf(slices, fewest_slices));
}

/// A pixel's share of the photons that the mean pixel gets through air.
FELDSPAR_HOST_DEVICE float photon_share(float open_beam, float line_integral) {
  return open_beam * expf(-fmaxf(line_integral, 0));
}

/// A step down a separable paraboloid that lies over the misfit and a penalty on the differences
/// between neighbours (Erdoğan and Fessler, Phys. Med. Biol. 44, 1999). The penalty is a parabola
/// for small differences, and flattens for large ones, so that edges keep their height.
struct PenalisedStep {
  VolumeShape shape;
  /// For neighbours along each axis, as a share of the misfit's curvature.
  float along_x = 0, along_y = 0, along_z = 0;
  float per_edge = 0;  ///< 1 over the difference from which on the penalty flattens.
  float gradient_scale = 1;
  float momentum = 0;

  /// The neighbours lie so many voxels before and after `at`; 0 where the volume ends.
  struct Strides {
    std::ptrdiff_t left, right, front, back, below, above;
  };

  FELDSPAR_HOST_DEVICE Strides strides(int i, int j, int k) const {
    const std::ptrdiff_t row = shape.x, slice = row * shape.y;
    return {i > 0 ? 1 : 0,     i + 1 < shape.x ? 1 : 0,
            j > 0 ? row : 0,   j + 1 < shape.y ? row : 0,
            k > 0 ? slice : 0, k + 1 < shape.z ? slice : 0};
  }

  /// The voxel's next value.
  FELDSPAR_HOST_DEVICE float operator()(const float* at, const Strides& to, float gradient,
                                        float curvature) const {
    float slope = gradient_scale * gradient / (curvature + 1e-20F), bend = 1;
    const auto add = [&](float neighbour, float strength) {
      const float difference = *at - neighbour;
      const float weight = strength / (1 + fabsf(difference) * per_edge);
      slope += weight * difference;
      bend += 2 * weight;
    };
    add(at[-to.left], along_x);
    add(at[to.right], along_x);
    add(at[-to.front], along_y);
    add(at[to.back], along_y);
    add(at[-to.below], along_z);
    add(at[to.above], along_z);
    const float next = *at - slope / bend;
    return 0.5F * (next + fabsf(next));
  }

  /// Gives the voxel its next value, and returns the one from which the step after starts.
  FELDSPAR_HOST_DEVICE float move(float& voxel, float next) const {
    const float ahead = next + momentum * (next - voxel);
    voxel = next;
    return ahead;
  }
};

/// The derivative, by voxel (i, j, k), of the sum of the lengths of all forward differences.
FELDSPAR_HOST_DEVICE float total_variation_slope(const float* volume, VolumeShape shape, int i,
                                                 int j, int k) {
  struct UnitVector {
    float x, y, z;
  };
  const auto direction_at = [&](int x, int y, int z) {
    // With no branches, a kernel can ask for all its values at once.
    const bool outside = x < 0 || y < 0 || z < 0;
    const auto slice = static_cast<std::ptrdiff_t>(shape.x) * shape.y;
    const float* own = volume + (outside ? 0 : z * slice + (y * shape.x + x));
    const auto step = [&](int next, int size, std::ptrdiff_t stride) {
      return own[next < size && !outside ? stride : 0] - *own;
    };
    const float dx = step(x + 1, shape.x, 1), dy = step(y + 1, shape.y, shape.x),
                dz = step(z + 1, shape.z, slice);
    const float square = dx * dx + dy * dy + dz * dz + 1e-20F;
#ifdef __CUDA_ARCH__
    const float scale = rsqrtf(square);
#else
    const float scale = 1 / sqrtf(square);
#endif
    return UnitVector{dx * scale, dy * scale, dz * scale};
  };
  const UnitVector own = direction_at(i, j, k);
  return direction_at(i - 1, j, k).x + direction_at(i, j - 1, k).y + direction_at(i, j, k - 1).z -
         own.x - own.y - own.z;
}

}  // namespace feldspar
