#pragma once

#include <vector>

#include "recon/align/trial_slices.h"

namespace feldspar {

struct HardeningFit {
  /// For Linearisation::polynomial; empty if no fit could be made. Thin paths keep their values.
  std::vector<double> polynomial;
  Note note;
};

/// The options of the small slice, in the source's plane, that the fit works from.
Options hardening_trial(const Job& job);

/// Reconstruction is linear, so the slices of p, p² and p³ can be mixed until the object is flat
/// and the air is empty (Kachelrieß et al., Med. Phys. 33, 2006).
HardeningFit fit_hardening(const Job& job, const SliceMaker& make_slice);

}  // namespace feldspar
