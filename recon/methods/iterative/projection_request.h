#pragma once

#include <functional>
#include <optional>
#include <span>

namespace feldspar {

/// One view's line integrals, on the job's detector: after any turning, crop and binning.
struct ProjectedView {
  int index = 0;
  int columns = 0, rows = 0;
  std::span<const float> computed;
  std::span<const float> measured;  ///< Empty unless asked for.

  /// The RMS difference of the two. Movement or a wrong geometry raises it.
  double residual() const;
};

/// What is wanted of a forward projection.
struct ProjectionRequest {
  /// Called from several threads at once.
  std::function<void(const ProjectedView&)> take;
  bool with_measured = false;
  std::optional<int> only_view;
};

}  // namespace feldspar
