#pragma once

#include <vector>

#include "recon/preprocess/job.h"

namespace feldspar {

/// A symmetric filter, from its middle tap outward.
using Taps = std::vector<float>;

/// `frequency` is in cycles a pixel.
double gain_of(const Taps& taps, double frequency);

/// The means over a voxel's shadow that filtered views take before they are sampled.
struct Footprint {
  Taps across{1}, down{1};

  int rows_reached() const { return static_cast<int>(down.size()) - 1; }
};

/// For a voxel on the axis. With point sampling it changes nothing.
Footprint footprint_of(const Job& job);

/// Names footprint sampling, or suggests it where much of the scan would go unused.
std::optional<Note> sampling_note(const Job& job);

}  // namespace feldspar
