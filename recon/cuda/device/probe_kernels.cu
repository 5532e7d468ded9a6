#include "recon/cuda/device/check.h"
#include "recon/cuda/device/probe_kernels.h"

namespace feldspar {
namespace {

constexpr int threads = 256;
constexpr int rounds = 256;
constexpr int reads_per_round = 16;

__global__ void fetch_texels(cudaTextureObject_t texture, float* sums) {
  const float x = 0.7F * static_cast<float>(threadIdx.x % 32) + 1;
  float sum = 0;
  for (int round = 0; round < rounds; ++round) {
    const float y = 0.1F * static_cast<float>(round);
#pragma unroll
    for (int read = 0; read < reads_per_round; ++read) {
      sum += tex2DLayered<float>(texture, x, y + static_cast<float>(read), 0);
    }
  }
  sums[blockIdx.x * threads + threadIdx.x] = sum;
}

__global__ void read_shared(float* sums) {
  __shared__ float4 cells[threads + rounds + reads_per_round * 32];
  for (int i = threadIdx.x; i < threads + rounds + reads_per_round * 32; i += threads) {
    cells[i] = make_float4(static_cast<float>(i), 1, 2, 3);
  }
  __syncthreads();
  float sum = 0;
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int read = 0; read < reads_per_round; ++read) {
      const float4 cell = cells[threadIdx.x + round + read * 32];
      sum = fmaf(cell.x, cell.y, fmaf(cell.z, cell.w, sum));
    }
  }
  sums[blockIdx.x * threads + threadIdx.x] = sum;
}

double updates(int blocks) {
  return static_cast<double>(blocks) * threads * rounds * reads_per_round;
}

}  // namespace

double launch_texture_probe(cudaTextureObject_t texture, float* sums, int blocks,
                            cudaStream_t stream) {
  fetch_texels<<<blocks, threads, 0, stream>>>(texture, sums);
  check_launch("probing the texture units");
  return updates(blocks);
}

double launch_shared_probe(float* sums, int blocks, cudaStream_t stream) {
  read_shared<<<blocks, threads, 0, stream>>>(sums);
  check_launch("probing shared memory");
  return updates(blocks);
}

}  // namespace feldspar
