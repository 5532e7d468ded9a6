#include "recon/cuda/fbp/backprojection.cuh"
#include "recon/cuda/iterative/ray_threads.cuh"

namespace feldspar {
namespace {

constexpr int threads = 256;
constexpr int run_slices = plain_run_slices;
/// A thread that waited for one value at a time would leave the memory half idle.
constexpr int values_at_once = 4;

__global__ void apply_ray_lengths(RayBatch batch, RayLengths use) {
  with_ray(batch,
           [use](const JosephRay& ray, float& pixel) { pixel = with_length(use, ray, pixel); });
}

__global__ void backproject_plain(RayBatch batch, cudaTextureObject_t texture,
                                  const VoxelMatrix* __restrict__ matrices, VoxelUpdate update,
                                  float* __restrict__ volume, int first_slice) {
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
    volume[index(step)] = update(before[step], sums[step], views_seeing[step]);
  }
}

__global__ void copy_to_surface(RayBatch batch, cudaSurfaceObject_t surface) {
  const auto [column, row] = place_in_plane();
  if (column >= batch.columns || row >= batch.rows) return;
  surf2DLayeredwrite(batch.pixel(blockIdx.z, column, row), surface,
                     column * static_cast<int>(sizeof(float)), row, blockIdx.z);
}

__global__ void total_variation_gradient(const float* __restrict__ volume, VolumeShape shape,
                                         float* __restrict__ out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y * blockDim.y + threadIdx.y;
  if (i >= shape.x || j >= shape.y) return;
  const int first = blockIdx.z * values_at_once;
  float slopes[values_at_once];
#pragma unroll
  for (int n = 0; n < values_at_once; ++n)
    slopes[n] = total_variation_slope(volume, shape, i, j, min(first + n, shape.z - 1));
#pragma unroll
  for (int n = 0; n < values_at_once; ++n) {
    if (first + n < shape.z)
      out[(static_cast<std::size_t>(first + n) * shape.y + j) * shape.x + i] = slopes[n];
  }
}

__global__ void weigh(const float* __restrict__ open_beam, std::size_t pixels,
                      const float* __restrict__ measured, float* __restrict__ views) {
  const std::size_t pixel = std::size_t{blockIdx.x} * threads + threadIdx.x;
  if (pixel >= pixels) return;
  const std::size_t at = blockIdx.y * pixels + pixel;
  views[at] *= photon_share(open_beam[pixel], measured[at]);
}

__global__ void descend(PenalisedStep step, const float* __restrict__ ahead,
                        const float* __restrict__ curvature, float* gradient, float* volume) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y * blockDim.y + threadIdx.y;
  if (i >= step.shape.x || j >= step.shape.y) return;
  const std::size_t at = (std::size_t{blockIdx.z} * step.shape.y + j) * step.shape.x + i;
  // A store that overtakes the load of its own place made this kernel ten times as slow.
  float voxel = volume[at];
  gradient[at] = step.move(
      voxel, step(ahead + at, step.strides(i, j, blockIdx.z), gradient[at], curvature[at]));
  volume[at] = voxel;
}

__global__ void axpby(float a, const float* x, float b, float* y, std::size_t count, float floor) {
  const std::size_t first = std::size_t{blockIdx.x} * values_at_once * threads + threadIdx.x;
  float sums[values_at_once];
#pragma unroll
  for (int n = 0; n < values_at_once; ++n) {
    const std::size_t i = min(first + n * threads, count - 1);
    sums[n] = a * x[i] + b * y[i];
  }
#pragma unroll
  for (int n = 0; n < values_at_once; ++n) {
    if (first + n * threads < count) y[first + n * threads] = fmaxf(sums[n], floor);
  }
}

__global__ void dot(const float* x, const float* y, std::size_t count, double* partial_sums) {
  __shared__ double sums[threads];
  double sum = 0;
#pragma unroll values_at_once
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

void launch_apply_ray_lengths(const RayBatch& batch, RayLengths use, cudaStream_t stream) {
  apply_ray_lengths<<<ray_blocks(batch), threads, 0, stream>>>(batch, use);
  check_launch("weighting residuals");
}

void launch_plain_backprojection(const RayBatch& batch, cudaTextureObject_t texture,
                                 const VoxelMatrix* matrices, VoxelUpdate update, float* volume,
                                 int first_slice, int end_slice, cudaStream_t stream) {
  const dim3 blocks =
      plane_blocks(batch.shape.x, batch.shape.y, blocks_for(end_slice - first_slice, run_slices));
  backproject_plain<<<blocks, threads, 0, stream>>>(batch, texture, matrices, update, volume,
                                                    first_slice);
  check_launch("backprojecting");
}

void launch_copy_to_surface(const RayBatch& batch, cudaSurfaceObject_t surface,
                            cudaStream_t stream) {
  copy_to_surface<<<ray_blocks(batch), threads, 0, stream>>>(batch, surface);
  check_launch("filling a texture");
}

void launch_total_variation_gradient(const float* volume, VolumeShape shape, float* out,
                                     cudaStream_t stream) {
  const dim3 block(32, threads / 32);
  const dim3 blocks(blocks_for(shape.x, block.x), blocks_for(shape.y, block.y),
                    blocks_for(shape.z, values_at_once));
  total_variation_gradient<<<blocks, block, 0, stream>>>(volume, shape, out);
  check_launch("lowering the total variation");
}

void launch_weighing(std::span<const float> open_beam, const float* measured,
                     std::span<float> views, cudaStream_t stream) {
  const dim3 blocks(blocks_for(std::ssize(open_beam), threads),
                    static_cast<unsigned>(views.size() / open_beam.size()));
  weigh<<<blocks, threads, 0, stream>>>(open_beam.data(), open_beam.size(), measured, views.data());
  check_launch("weighting by photons");
}

void launch_descent(const PenalisedStep& step, const float* ahead, const float* curvature,
                    float* gradient, float* volume, cudaStream_t stream) {
  const dim3 block(32, threads / 32);
  const dim3 blocks(blocks_for(step.shape.x, block.x), blocks_for(step.shape.y, block.y),
                    step.shape.z);
  descend<<<blocks, block, 0, stream>>>(step, ahead, curvature, gradient, volume);
  check_launch("updating the volume");
}

void launch_axpby(float a, const float* x, float b, std::span<float> y, float floor,
                  cudaStream_t stream) {
  axpby<<<blocks_for(std::ssize(y), values_at_once * threads), threads, 0, stream>>>(
      a, x, b, y.data(), y.size(), floor);
  check_launch("adding vectors");
}

void launch_dot(std::span<const float> x, const float* y, double* partial_sums,
                cudaStream_t stream) {
  dot<<<dot_partial_sums, threads, 0, stream>>>(x.data(), y, x.size(), partial_sums);
  check_launch("multiplying vectors");
}

}  // namespace feldspar
