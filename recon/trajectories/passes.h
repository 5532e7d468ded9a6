#pragma once

#include <array>
#include <optional>
#include <span>

#include "recon/trajectories/coverage.h"

namespace feldspar {

/// A view's source angle, and the fan angles of its detector's two edges.
struct Station {
  int view = 0;
  double angle = 0, low = 0, high = 0;
  double step = 0;   ///< To the next view of its pass.
  bool gap = false;  ///< Whether that step stands out.
};

/// The views of a pass in order round the circle, starting after the widest step.
using Circuit = std::vector<Station>;

/// Sorts views into passes, or into one unless `split`. A gap is at least `least_gap` wide, if
/// given.
std::vector<Circuit> circuits_of(std::vector<Station> stations, bool split,
                                 std::optional<double> least_gap, double period = 2 * pi);

/// Whether the detector stays in one place, apart from some jitter.
bool is_steady(std::span<const Circuit> circuits);

/// By view. With `bridge`, the views at the ends of a narrow gap stand for half of it each.
std::vector<Sector> sectors_of(std::span<const Circuit> circuits, bool bridge);

/// With no feathers.
Pass pass_of(const Circuit& circuit, std::span<const Sector> sectors);

/// The angle through which rays at this fan angle are measured from neither end.
double missing_rad(Beam beam, std::span<const Pass> passes, double fan_angle);

}  // namespace feldspar
