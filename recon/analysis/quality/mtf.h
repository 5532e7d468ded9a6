#pragma once

#include "recon/analysis/quality/circle.h"

namespace feldspar {

struct EdgeAnalysis {
  Curve response;      ///< Value against mm outward from the circle.
  Curve mtf;           ///< Modulation against line pairs per mm.
  double outside = 0;  ///< The value beyond the edge.
};

/// By the method of ASTM E1695: voxels near the edge are binned by their distance from the centre,
/// piecewise cubics smooth and differentiate them, and the MTF is the Fourier amplitude of that
/// derivative. Empty if there is too little room on either side of the edge.
std::optional<EdgeAnalysis> analyse_edge(const Section& section, const Circle& circle);

/// Where the curve first falls to `level`.
std::optional<double> first_fall_to(const Curve& curve, double level);

}  // namespace feldspar
