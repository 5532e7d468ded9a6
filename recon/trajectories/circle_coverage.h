#pragma once

#include "recon/options/options.h"
#include "recon/trajectories/coverage.h"

namespace feldspar {

enum class Detection { automatic, off };

struct CircleOptions {
  std::optional<double> short_scan_gap_deg;
  Detection offset_detector = Detection::automatic;
  bool operator==(const CircleOptions&) const = default;
};

Coverage circle_coverage(const Geometry& geometry, const Options& options, Notes& notes);

}  // namespace feldspar
