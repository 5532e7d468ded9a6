#pragma once

#include <optional>

#include "recon/cuda/device/handles.h"
#include "recon/cuda/fbp/backprojection.h"
#include "recon/cuda/fbp/filter_kernels.h"
#include "recon/methods/backend.h"

namespace feldspar {

/// Holds a batch of filtered views in the form that the chosen kernel reads, and backprojects it.
/// One kernel serves a whole run, so that the result does not depend on the slabs.
class Backprojector {
 public:
  Backprojector(const FdkSetup& setup, const Plan& plan, const GpuTuning& tuning,
                double updates_per_s);

  std::string kernel_name() const;

  void begin_slab(const Slab& slab, cudaStream_t stream);
  void store(const FilterPiece& piece, cudaStream_t stream) const;
  void backproject(ViewRange batch, float* slab, cudaStream_t stream) const;

  /// The voxels of the slab that the mask does not let the kernels skip.
  std::int64_t computed_voxels() const { return wanted_per_slice_ * slab_.slices; }

 private:
  SlabProjection volume_;
  GpuTuning tuning_;
  double updates_per_s_;
  int columns_, most_rows_, batch_views_;
  std::optional<TileShape> tiles_;
  DeviceBuffer cell_memory_;
  FilteredCells cells_;
  std::optional<LayeredTexture> texture_;
  Slab slab_;
  std::int64_t wanted_per_slice_;
};

}  // namespace feldspar
