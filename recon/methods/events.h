#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "recon/base/profile.h"
#include "recon/geometry/grid.h"

namespace feldspar {

struct Progress {
  Stage stage = Stage::backproject;
  double fraction = 0;
  int slab = 0;  ///< From 0.
  int slabs = 0;
  std::optional<double> seconds_left;
};

class Volume;

struct Iteration {
  int number = 0;  ///< From 1.
  int count = 0;
  /// The RMS difference between measured and computed line integrals.
  double residual = 0;
  /// Across the rotation axis.
  std::shared_ptr<const Volume> middle_slice;
};

/// Called from the run's own threads, one call at a time. Any may be left empty.
struct Events {
  std::function<void(const Note&)> note;
  std::function<void(const Progress&)> progress;
  /// The sink now holds this part of the output grid.
  std::function<void(const Box&)> slab_written;
  /// A few times a second, and once at the end, also of a run that failed.
  std::function<void(const Profile&)> profile;
  std::function<void(const Iteration&)> iteration;
  /// Of a live scan, about once a second: a small copy of the sum so far, and at last the volume.
  std::function<void(const std::shared_ptr<const Volume>&)> forming;
  /// Asked often by an iterative method; true ends it and keeps the volume as it stands.
  std::function<bool()> finish_early;
};

}  // namespace feldspar
