#pragma once

#include <cuda_runtime_api.h>

namespace feldspar {

/// Loads cuFFT if need be. Throws a machine error if it is not installed.
int cufft_version();

/// Transforms a fixed number of complex rows in place.
class FftPlan {
 public:
  FftPlan(int length, int rows);
  FftPlan(const FftPlan&) = delete;
  FftPlan& operator=(const FftPlan&) = delete;
  ~FftPlan();

  int length() const { return length_; }
  int rows() const { return rows_; }
  void forward(float2* data, cudaStream_t stream) const;
  void inverse(float2* data, cudaStream_t stream) const;

 private:
  void check(int status, const char* doing) const;
  void run(float2* data, int direction, cudaStream_t stream) const;

  int length_, rows_;
  int handle_ = 0;
};

}  // namespace feldspar
