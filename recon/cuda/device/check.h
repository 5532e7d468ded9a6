#pragma once

#include <cuda_runtime_api.h>

namespace feldspar {

/// Throws a machine error that says what was being done, such as "uploading projections".
void check(cudaError_t status, const char* doing);

inline void check_launch(const char* doing) { check(cudaGetLastError(), doing); }

}  // namespace feldspar
