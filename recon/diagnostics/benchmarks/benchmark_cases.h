#pragma once

#include <span>
#include <string_view>

#include "recon/geometry/circular.h"
#include "recon/simulate/phantom.h"
#include "recon/volume/volume.h"

namespace feldspar {

struct BenchmarkCase {
  std::string_view name;
  CircularScan scan;
  Grid grid;
  double arc_deg = 360;

  double updates() const { return static_cast<double>(grid.voxels()) * scan.angles_deg.size(); }
};

/// docs/performance.md lists them.
std::span<const BenchmarkCase> benchmark_cases();
/// Throws an input error that lists the names.
const BenchmarkCase& benchmark_case(std::string_view name);

/// A centred ball of water, 200 mm across.
Phantom benchmark_phantom();
/// The ball in voxels, each as full as its centre's depth suggests.
Volume benchmark_volume(const Grid& grid);

/// The ball with noise of 0.01 on its line integrals: those as float32, or as 16-bit counts.
Scan benchmark_scan(const CircularScan& circle, PixelType type = PixelType::f32);
inline constexpr double benchmark_open_beam = 50'000;

/// Against water, in 1/mm, within 80 mm of the centre.
struct BenchmarkError {
  double mean = 0;
  double rms = 0;
};
BenchmarkError benchmark_error(const Volume& volume);

}  // namespace feldspar
