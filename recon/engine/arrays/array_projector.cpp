#include "recon/engine/arrays/array_projector.h"

#include <fmt/format.h>

#include <algorithm>

#include "recon/base/parallel.h"
#include "recon/engine/arrays/array_ends.h"
#include "recon/methods/iterative/transfers.h"

namespace feldspar {

/// Where the kernels find an array, or a part of it: in its own memory if that will do.
class ArrayProjector::Place {
 public:
  explicit Place(const ArrayProjector& owner) : operators_(*owner.operators_), card_(owner.card_) {}

  Values room_for(const ArrayView& array) {
    const auto size = static_cast<std::size_t>(array.size());
    if (array.card == card_ && array.is_dense()) return {array.data, size};
    if (buffer_.values.size() < size) buffer_ = operators_.allocate(array.size());
    return buffer_.values.first(size);
  }

  Values load(const ArrayView& array) {
    const Values values = room_for(array);
    if (array.card != card_) {
      operators_.write(values, array.columns,
                       each_unit(array.columns, [&](std::int64_t line, std::span<float> row) {
                         std::copy_n(array.row(line / array.rows, line % array.rows), row.size(),
                                     row.begin());
                       }));
    } else if (values.data() != array.data) {
      operators_.copy(array, array.dense_at(values.data()));
    }
    return values;
  }

  void store(const ArrayView& array) {
    const Values values = room_for(array);
    if (array.card != card_) {
      operators_.reading(values, array.columns)(
          each_unit(array.columns, [&](std::int64_t line, std::span<float> row) {
            std::ranges::copy(row, array.row(line / array.rows, line % array.rows));
          }));
    } else if (values.data() != array.data) {
      operators_.copy(array.dense_at(values.data()), array);
    }
  }

 private:
  Operators& operators_;
  int card_;
  Buffer buffer_;
};

ArrayProjector::ArrayProjector(const Geometry& geometry, const Grid& grid, const Options& options)
    : grid_(grid),
      views_shape_{std::ssize(geometry.views), geometry.rows, geometry.columns},
      threads_(allowed_threads(options.threads)) {
  if (geometry.detector_radius_mm != 0) {
    throw input_error("The projector takes flat detectors, and this one is cylindrical.",
                      "Take the flat geometry and the line integrals that a Scan makes of it.");
  }
  const auto [workers, fallback_reason] = backends_.choose(options, recorder_);
  if (!fallback_reason.empty())
    notes_.push_back(
        {Severity::warning, "cpu-fallback", "Computing on the CPU. " + fallback_reason});
  Backend& backend = workers.front().backend;
  card_ = backend.card();
  recorder_.edit([&](Profile& profile) {
    profile.backend = backend.name();
    profile.device = backend.device();
    profile.threads = threads_;
  });
  operators_ = backend.start_operators(recorder_, {});
  projector_ = tiled_projector(*operators_, geometry, grid);
}

void ArrayProjector::forward(const ArrayView& volume, const ArrayView& views,
                             const std::stop_token& stop) {
  run(volume, views, [&] {
    Place voxels(*this), pixels(*this);
    const Values values = voxels.load(volume);
    in_batches(views, stop, [&](ViewRange batch, const ArrayView& part) {
      projector_->forward(values, batch, pixels.room_for(part));
      pixels.store(part);
    });
  });
}

void ArrayProjector::transpose(const ArrayView& views, const ArrayView& volume,
                               const std::stop_token& stop) {
  run(volume, views, [&] {
    Place voxels(*this), pixels(*this);
    const Values sums = voxels.room_for(volume);
    operators_->clear(sums);
    in_batches(views, stop, [&](ViewRange batch, const ArrayView& part) {
      projector_->add_adjoint(pixels.load(part), batch, sums);
    });
    voxels.store(volume);
  });
}

void ArrayProjector::run(const ArrayView& volume, const ArrayView& views,
                         const std::function<void()>& work) {
  require_shape(volume, grid_);
  require_shape(views, "projections", views_shape_, "view, row, column");
  const double began_s = now_s();
  recorder_.begin_again();
  for (const ArrayView& array : {volume, views}) {
    if (array.card >= 0 && array.card != card_) {
      throw input_error(
          fmt::format("An array is on GPU {}, but the projector computes on {}.", array.card,
                      card_ < 0 ? "the CPU" : fmt::format("GPU {}", card_)),
          "Move the array, or choose its card with --devices.");
    }
    operators_->follow(array);
  }
  try {
    with_threads(threads_, work);
  } catch (...) {
    // The caller is about to free the arrays.
    operators_->finish();
    throw;
  }
  operators_->finish();
  wall_s_ = now_s() - began_s;
}

void ArrayProjector::in_batches(
    const ArrayView& views, const std::stop_token& stop,
    const std::function<void(ViewRange, const ArrayView&)>& work) const {
  // A few hundredths of a second on a card, and a few tenths on the CPU.
  const std::int64_t samples = card_ < 0 ? 1 << 27 : std::int64_t{1} << 33;
  const std::int64_t each = std::max(grid_.voxels(), views.rows * views.columns * grid_.size[0]);
  const auto together = static_cast<int>(std::clamp<std::int64_t>(
                            samples / each / views_transposed_at_once, 1, 128)) *
                        views_transposed_at_once;
  in_parts({0, static_cast<int>(views.planes)}, together, [&](ViewRange batch) {
    throw_if_stopped(stop);
    work(batch, views.part(batch.first, batch.count));
  });
}

Profile ArrayProjector::profile() const {
  Profile profile = recorder_.snapshot();
  profile.wall_s = wall_s_;
  return profile;
}

}  // namespace feldspar
