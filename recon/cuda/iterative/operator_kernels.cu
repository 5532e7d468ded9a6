#include "recon/cuda/fbp/backprojection.cuh"
#include "recon/cuda/iterative/ray_threads.cuh"

namespace feldspar {
namespace {

constexpr int threads = 256;
constexpr int run_slices = plain_run_slices;

__device__ float sum_of_layers(const JosephRay& ray, cudaTextureObject_t layers) {
  // Texel centres lie at half-integers.
  const float a = ray.a.at_zero + 0.5F;
  const float b = ray.b.at_zero + 0.5F;
  // Rounding the start down keeps a warp's rays in one layer, whose texels they share; those that
  // are not yet inside the volume read its border.
  const int first = ray.first / 32 * 32;
  float sum = 0;
#pragma unroll 8
  for (int slice = first; slice < ray.end; ++slice) {
    sum += tex2DLayered<float>(layers, fmaf(slice, ray.a.per_slice, a),
                               fmaf(slice, ray.b.per_slice, b), slice);
  }
  return sum;
}

/// What visit_voxels() adds up, with no checks in the slices where the ray is clear of the faces.
__device__ float sum_of_voxels(const JosephRay& ray, const float* __restrict__ volume) {
  JosephRay inner = ray;
  constexpr float margin = 0.01F;
  inner.clip(ray.a, margin, ray.a.size - 1 - margin);
  inner.clip(ray.b, margin, ray.b.size - 1 - margin);
  if (inner.first == inner.end || ray.a.size < 2 || ray.b.size < 2)
    inner.first = inner.end = ray.end;
  float sum = 0;
  const auto add_checked = [&](int first, int end) {
    JosephRay part = ray;
    part.first = first;
    part.end = end;
    visit_voxels(part, [&](int voxel, float weight) { sum = fmaf(weight, volume[voxel], sum); });
  };
  add_checked(ray.first, inner.first);
  // From 2²³ up a float's last bits are its whole part; conversions are four times as slow.
  constexpr float whole = 8388608;
  unsigned origin =
      inner.first * ray.stride - __float_as_uint(whole) * (ray.a.stride + ray.b.stride);
  const float* next_a = in_register(volume + ray.a.stride);
  const float* next_b = in_register(volume + ray.b.stride);
  const float* next_both = in_register(next_a + ray.b.stride);
  float slice = inner.first;
#pragma unroll 4
  for (int count = inner.end - inner.first; count > 0; --count, ++slice, origin += ray.stride) {
    const float a = fmaf(slice, ray.a.per_slice, ray.a.at_zero);
    const float b = fmaf(slice, ray.b.per_slice, ray.b.at_zero);
    const float low_a = __fadd_rd(a, whole), low_b = __fadd_rd(b, whole);
    const unsigned voxel =
        origin + __float_as_uint(low_a) * ray.a.stride + __float_as_uint(low_b) * ray.b.stride;
    const auto along_a = [&](const float* first, const float* second) {
      return fmaf(a - (low_a - whole), __ldg(second + voxel) - __ldg(first + voxel),
                  __ldg(first + voxel));
    };
    const float near = along_a(volume, next_a);
    sum += fmaf(b - (low_b - whole), along_a(next_b, next_both) - near, near);
  }
  add_checked(inner.end, ray.end);
  return sum;
}

__global__ void project(RayBatch batch, const float* __restrict__ volume, VolumeTextures textures) {
  with_ray(batch, [&](const JosephRay& ray, float& pixel) {
    float sum = 0;
    if (ray.axis == 0 && textures.across_x != 0) {
      sum = sum_of_layers(ray, textures.across_x);
    } else if (ray.axis == 1 && textures.across_y != 0) {
      sum = sum_of_layers(ray, textures.across_y);
    } else {
      sum = sum_of_voxels(ray, volume);
    }
    pixel = sum * ray.step_mm;
  });
}

__global__ void divide_by_ray_lengths(RayBatch batch) {
  with_ray(batch, [](const JosephRay& ray, float& pixel) { pixel = per_millimetre(ray, pixel); });
}

__global__ void backproject_plain(RayBatch batch, cudaTextureObject_t texture,
                                  const VoxelMatrix* __restrict__ matrices, VoxelUpdate update,
                                  float* __restrict__ volume, VolumeSurfaces copies,
                                  int first_slice) {
  const auto [i, j] = place_in_plane();
  const int k = first_slice + blockIdx.z * run_slices;
  const VolumeShape shape = batch.shape;
  if (i >= shape.x || j >= shape.y) return;
  const auto inside = [](float place, int size) {
    return __saturatef(fminf(place + 1, size - place));
  };
  const auto index = [&](int step) {
    return (min(k + step, shape.z - 1) * shape.y + j) * shape.x + i;
  };
  // Loaded first, so that they arrive while the few views of a subset are summed.
  float before[run_slices];
#pragma unroll
  for (int step = 0; step < run_slices; ++step) before[step] = volume[index(step)];
  float sums[run_slices] = {};
  float views_seeing[run_slices] = {};
  for (int view = 0; view < batch.view_count; ++view) {
    const VoxelMatrix matrix = matrices[view];
    const float first_column = matrix.column(i, j, k);
    const float first_row = matrix.row(i, j, k);
    const float first_depth = matrix.depth(i, j, k);
#pragma unroll
    for (int step = 0; step < run_slices; ++step) {
      const float magnify = reciprocal(fmaf(step, matrix.depth.per_k, first_depth));
      const float column = fmaf(step, matrix.column.per_k, first_column) * magnify;
      const float row = fmaf(step, matrix.row.per_k, first_row) * magnify;
      sums[step] += tex2DLayered<float>(texture, column + 0.5F, row + 0.5F, view);
      views_seeing[step] += inside(column, batch.columns) * inside(row, batch.rows);
    }
  }
#pragma unroll
  for (int step = 0; step < run_slices; ++step) {
    if (k + step >= shape.z) break;
    const float value = update(before[step], sums[step], views_seeing[step]);
    volume[index(step)] = value;
    if (copies.across_x == 0) continue;
    surf2DLayeredwrite(value, copies.across_x, j * static_cast<int>(sizeof(float)), k + step, i);
    surf2DLayeredwrite(value, copies.across_y, i * static_cast<int>(sizeof(float)), k + step, j);
  }
}

/// Blocks are 8 long in both x and z, so that either may be the contiguous one.
__global__ void copy_to_surface(const float* values, int3 size, longlong3 strides,
                                cudaSurfaceObject_t surface) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  const int z = blockIdx.z * blockDim.z + threadIdx.z;
  if (x >= size.x || y >= size.y || z >= size.z) return;
  surf2DLayeredwrite(values[x * strides.x + y * strides.y + z * strides.z], surface,
                     x * static_cast<int>(sizeof(float)), y, z);
}

__global__ void total_variation_gradient(const float* __restrict__ volume, VolumeShape shape,
                                         float* out) {
  const auto [i, j] = place_in_plane();
  if (i >= shape.x || j >= shape.y) return;
  out[(std::size_t{blockIdx.z} * shape.y + j) * shape.x + i] =
      total_variation_slope(volume, shape, i, j, blockIdx.z);
}

__global__ void axpby(float a, const float* x, float b, float* y, std::size_t count, float floor) {
  const std::size_t i = static_cast<std::size_t>(blockIdx.x) * threads + threadIdx.x;
  if (i < count) y[i] = fmaxf(a * x[i] + b * y[i], floor);
}

__global__ void dot(const float* x, const float* y, std::size_t count, double* partial_sums) {
  __shared__ double sums[threads];
  double sum = 0;
  for (std::size_t i = blockIdx.x * threads + threadIdx.x; i < count;
       i += dot_partial_sums * threads) {
    sum += static_cast<double>(x[i]) * y[i];
  }
  sums[threadIdx.x] = sum;
  for (int half = threads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
  }
  if (threadIdx.x == 0) partial_sums[blockIdx.x] = sums[0];
}

}  // namespace

void launch_project(const RayBatch& batch, const float* volume, VolumeTextures textures,
                    cudaStream_t stream) {
  project<<<ray_blocks(batch), threads, 0, stream>>>(batch, volume, textures);
  check_launch("projecting");
}

void launch_divide_by_ray_lengths(const RayBatch& batch, cudaStream_t stream) {
  divide_by_ray_lengths<<<ray_blocks(batch), threads, 0, stream>>>(batch);
  check_launch("weighting residuals");
}

void launch_plain_backprojection(const RayBatch& batch, cudaTextureObject_t texture,
                                 const VoxelMatrix* matrices, VoxelUpdate update, float* volume,
                                 VolumeSurfaces copies, int first_slice, int end_slice,
                                 cudaStream_t stream) {
  const dim3 blocks =
      plane_blocks(batch.shape.x, batch.shape.y, blocks_for(end_slice - first_slice, run_slices));
  backproject_plain<<<blocks, threads, 0, stream>>>(batch, texture, matrices, update, volume,
                                                    copies, first_slice);
  check_launch("backprojecting");
}

void launch_copy_to_surface(const float* values, int3 size, longlong3 strides,
                            cudaSurfaceObject_t surface, cudaStream_t stream) {
  const dim3 block(8, 4, 8);
  const dim3 blocks(blocks_for(size.x, block.x), blocks_for(size.y, block.y),
                    blocks_for(size.z, block.z));
  copy_to_surface<<<blocks, block, 0, stream>>>(values, size, strides, surface);
  check_launch("filling a texture");
}

void launch_total_variation_gradient(const float* volume, VolumeShape shape, float* out,
                                     cudaStream_t stream) {
  total_variation_gradient<<<plane_blocks(shape.x, shape.y, shape.z), threads, 0, stream>>>(
      volume, shape, out);
  check_launch("lowering the total variation");
}

void launch_axpby(float a, const float* x, float b, std::span<float> y, float floor,
                  cudaStream_t stream) {
  axpby<<<blocks_for(std::ssize(y), threads), threads, 0, stream>>>(a, x, b, y.data(), y.size(),
                                                                    floor);
  check_launch("adding vectors");
}

void launch_dot(std::span<const float> x, const float* y, double* partial_sums,
                cudaStream_t stream) {
  dot<<<dot_partial_sums, threads, 0, stream>>>(x.data(), y, x.size(), partial_sums);
  check_launch("multiplying vectors");
}

}  // namespace feldspar
