#pragma once

#include "recon/check/sinograms.h"

namespace feldspar {

/// A geometry near the job's own.
struct Hypothesis {
  double axis_places = 0;  ///< How far the axis is from the sinograms' middle.
  double arc_factor = 1;
  double fan_factor = 1;  ///< Negative for the other direction of turn.
  /// Compares the same rays with those of the views on either side instead, which shows the noise.
  bool neighbours = false;
  bool middle_band_only = false;
};

/// How rays differ from those that a hypothesis takes for their opposites. What is compared is
/// their slope along the row, which is blind to drift and to uneven lighting.
struct Misfit {
  double difference = 0;  ///< Of (front - back)².
  double energy = 0;      ///< Of front² + back².
  double pairs = 0;

  Misfit& operator+=(const Misfit& other);
  /// 0 if the two sides are the same, and 1 if they have nothing in common or only rounding.
  double share() const { return energy > 1e-14 * pairs ? difference / energy : 1; }
};

/// By direction, through the scan.
std::vector<Misfit> misfits(const Sinograms& sinograms, const Hypothesis& hypothesis);

}  // namespace feldspar
