#pragma once

#include <optional>

#include "recon/cuda/device/handles.h"
#include "recon/cuda/fbp/backprojection.h"
#include "recon/cuda/fbp/plain_views.h"
#include "recon/methods/backend.h"

namespace feldspar {

/// Holds a batch of filtered views in the form that the chosen kernel reads, and backprojects it.
/// One kernel serves a whole run, so that the result does not depend on the slabs.
class Backprojector {
 public:
  Backprojector(const PassContext& context, const GpuTuning& tuning, double updates_per_s,
                cudaStream_t stream);

  std::string kernel_name() const;
  const std::string& why_exact() const { return why_exact_; }
  ViewSequence sequence() const { return sequence_; }
  /// As in FilterPiece.
  bool with_hilbert() const { return relay_.kind == RelayKind::opposites; }

  void begin_slab(const Slab& slab, cudaStream_t stream);
  void store(const FilterPiece& piece, cudaStream_t stream) const;
  void backproject(ViewRange batch, float* slab, cudaStream_t stream) const;

  /// The voxels of the slab that the mask does not let the kernels skip.
  std::int64_t computed_voxels() const { return wanted_per_slice_ * slab_.slices; }

 private:
  void choose_kernel(const PassContext& context);
  bool in_halves() const { return tiles_ && tiles_->packing != Packing::floats; }
  FilteredCells cells_for(int rows) const;
  void pass_on(int views, cudaStream_t stream) const;
  RelayLaunch relay_launch(ViewRange batch) const;
  int channels() const { return with_hilbert() ? 2 : 1; }

  SlabProjection volume_;
  RelayModel relay_;
  std::span<const RelayView> relay_views_;
  GpuTuning tuning_;
  double updates_per_s_;
  int columns_, most_rows_, batch_views_;
  std::optional<TileShape> tiles_;
  ViewSequence sequence_;
  std::string why_exact_;
  DeviceBuffer cell_memory_, plain_memory_, peak_memory_, taps_memory_, relay_memory_;
  PlainViews plain_;
  FilteredCells cells_;
  std::optional<LayeredTexture> texture_;
  Slab slab_;
  std::int64_t wanted_per_slice_;
  float weight_unit_;
};

}  // namespace feldspar
