#pragma once

#include "recon/cuda/device_resources.h"
#include "recon/cuda/fbp/backprojector.h"

namespace feldspar {

/// Takes batches from stored pixels to filtered views, on the compute stream.
class DeviceFilter {
 public:
  DeviceFilter(const PassContext& context, DeviceResources& resources);

  void filter(const void* stored, ViewRange batch, RowRange rows, const Backprojector& target);

 private:
  void upload_tables(const FdkSetup& setup);
  void filter_in_steps(FilterPiece piece, const void* stored, const Backprojector& target);

  DeviceResources& resources_;
  StackLayout stack_;
  Preprocessing preprocessing_;
  const float* response_ = nullptr;
  std::vector<DeviceBuffer> tables_;
  DeviceBuffer complex_rows_;
  DeviceBuffer integrals_;  ///< Of one piece; only a detailed profile has it.
};

}  // namespace feldspar
