#pragma once

#include <cuda_runtime_api.h>

namespace feldspar {

/// Each returns the number of updates that its reads would serve. `sums` has room for 256 floats a
/// block; the texture is at least 128 texels a side.
double launch_texture_probe(cudaTextureObject_t texture, float* sums, int blocks,
                            cudaStream_t stream);
double launch_shared_probe(float* sums, int blocks, cudaStream_t stream);

}  // namespace feldspar
