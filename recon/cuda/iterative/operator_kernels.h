#pragma once

#include <cuda_runtime_api.h>

#include <span>

#include "recon/methods/iterative/voxel_math.h"
#include "recon/methods/voxel_matrix.h"

// The kernels behind Operators. All pointers are to device memory.
namespace feldspar {

/// Some views' pixels, and the rays that they stand for.
struct RayBatch {
  float* pixels = nullptr;
  const ViewRays* views = nullptr;
  int view_count = 0, columns = 0, rows = 0;
  VolumeShape shape;
  int first_row = 0, end_row = 0;  ///< Those whose rays are followed.

  FELDSPAR_HOST_DEVICE float& pixel(int view, int column, int row) const {
    return pixels[(static_cast<std::size_t>(view) * rows + row) * columns + column];
  }
};

void launch_project(const RayBatch& batch, const float* volume, cudaStream_t stream);
void launch_apply_ray_lengths(const RayBatch& batch, RayLengths use, cudaStream_t stream);

inline constexpr int plain_run_slices = 8;
/// `texture` holds the batch's pixels. Both slices are multiples of plain_run_slices, or the end.
void launch_plain_backprojection(const RayBatch& batch, cudaTextureObject_t texture,
                                 const VoxelMatrix* matrices, VoxelUpdate update, float* volume,
                                 int first_slice, int end_slice, cudaStream_t stream);

/// A layer for each of the batch's views.
void launch_copy_to_surface(const RayBatch& batch, cudaSurfaceObject_t surface,
                            cudaStream_t stream);

void launch_total_variation_gradient(const float* volume, VolumeShape shape, float* out,
                                     cudaStream_t stream);
void launch_axpby(float a, const float* x, float b, std::span<float> y, float floor,
                  cudaStream_t stream);

void launch_weighing(std::span<const float> open_beam, const float* measured,
                     std::span<float> views, cudaStream_t stream);

void launch_descent(const PenalisedStep& step, const float* ahead, const float* curvature,
                    float* gradient, float* volume, cudaStream_t stream);

inline constexpr int dot_partial_sums = 1024;
void launch_dot(std::span<const float> x, const float* y, double* partial_sums,
                cudaStream_t stream);

}  // namespace feldspar
