#pragma once

#include "recon/engine/backends.h"
#include "recon/methods/iterative/operators.h"

namespace feldspar {

/// The system matrix and its exact transpose, on a caller's arrays. It keeps its back end, so that
/// a call costs little more than its kernels.
class ArrayProjector {
 public:
  /// Of the options, only those of the machine count.
  ArrayProjector(const Geometry& geometry, const Grid& grid, const Options& options);

  void forward(const ArrayView& volume, const ArrayView& views, const std::stop_token& stop);
  void transpose(const ArrayView& views, const ArrayView& volume, const std::stop_token& stop);

  const Notes& notes() const { return notes_; }
  /// Of the last call.
  Profile profile() const;

 private:
  class Place;

  /// `work` takes some views at a time.
  void run(const ArrayView& volume, const ArrayView& views, const std::function<void()>& work);
  void in_batches(const ArrayView& views, const std::stop_token& stop,
                  const std::function<void(ViewRange, const ArrayView&)>& work) const;

  Grid grid_;
  Index3 views_shape_;
  int threads_, card_ = -1;
  Notes notes_;
  double wall_s_ = 0;
  Recorder recorder_;
  Backends backends_{std::nullopt};
  std::unique_ptr<Operators> operators_;
  std::unique_ptr<Projector> projector_;
};

}  // namespace feldspar
