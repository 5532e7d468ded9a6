#pragma once

// Marks a function that is compiled for the CPU and for CUDA.
#ifdef __CUDACC__
#define FELDSPAR_HOST_DEVICE __host__ __device__ __forceinline__
#else
#define FELDSPAR_HOST_DEVICE inline
#endif
