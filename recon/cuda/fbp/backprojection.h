#pragma once

#include <cuda_runtime_api.h>

#include "recon/cuda/fbp/filtered_cells.h"
#include "recon/methods/fbp/relay_weights.h"
#include "recon/methods/gpu_tuning.h"
#include "recon/methods/voxel_matrix.h"

namespace feldspar {

/// Adds some views to slices first_k to end_k. Passed by value, as constant memory. k and the rows
/// count from the start of the whole volume and detector, so that rounding, which the texture units
/// magnify, is the same however the volume is cut into slabs.
struct BackprojectionLaunch {
  float* first_slice = nullptr;  ///< At first_k.
  std::ptrdiff_t slice_stride = 0;
  int size_i = 0, size_j = 0;
  int first_k = 0, end_k = 0;
  int first_row = 0;  ///< Of those that were filtered.
  WantedCylinder wanted;
  float weight_unit = 1;  ///< In half precision, it brings a view's weights to 1 or less.
  int view_count = 0;
  VoxelMatrix views[most_views_per_launch];
};

/// Any geometry, through the texture units. An upright one needs one division for a whole run.
void launch_texture_backprojection(const BackprojectionLaunch& launch, cudaTextureObject_t views,
                                   bool upright, const GpuTuning& tuning, cudaStream_t stream);

struct RelayLaunch {
  RelayModel model;
  const RelayView* views = nullptr;  ///< The launch's, in device memory.
  float lowest = 0, highest = 0;     ///< None of them sees a voxel outside these heights.
  int rows = 0;                      ///< That were filtered.
};

inline constexpr int relay_run_slices = 32;

/// A scan that climbs its axis, through the texture units. With opposites a texel has two channels.
void launch_relay_backprojection(const BackprojectionLaunch& launch, const RelayLaunch& relay,
                                 cudaTextureObject_t views, cudaStream_t stream);

/// A geometry that is not oblique, from detector tiles in shared memory.
void launch_tile_backprojection(const BackprojectionLaunch& launch, const FilteredCells& views,
                                TileShape shape, cudaStream_t stream);

/// The same in half precision, for a detector that leans only slightly.
void launch_half_backprojection(const BackprojectionLaunch& launch, const FilteredCells& views,
                                TileShape shape, cudaStream_t stream);
/// The same from Packing::four_views. The launch has the first view of every four, then the second
/// of each, and so on.
void launch_fourfold_backprojection(const BackprojectionLaunch& launch, const FilteredCells& views,
                                    TileShape shape, cudaStream_t stream);
bool has_half_kernels();

/// Have the driver load, or compile, the kernels now.
void load_texture_kernels();
void load_tile_kernels();

}  // namespace feldspar
