#include "recon/diagnostics/machine/self_test.h"

#include <fmt/format.h>

#include <cmath>

#include "recon/base/error.h"
#include "recon/engine/reconstructor.h"
#include "recon/geometry/circular.h"
#include "recon/simulate/phantom.h"

namespace feldspar {
namespace {

constexpr double water_tolerance_percent = 0.5;
constexpr double bead_tolerance_percent = 5;

/// How far the mean in a ball is from the phantom's value at its centre.
double error_percent(const Volume& volume, const Phantom& phantom, Vec3 centre, double radius_mm) {
  const Grid& grid = volume.grid();
  double sum = 0;
  int count = 0;
  for (std::int64_t k = 0; k < grid.size[2]; ++k) {
    for (std::int64_t j = 0; j < grid.size[1]; ++j) {
      for (std::int64_t i = 0; i < grid.size[0]; ++i) {
        if (length(grid.position(i, j, k) - centre) > radius_mm) continue;
        sum += volume.at(i, j, k);
        ++count;
      }
    }
  }
  return 100 * (sum / count / attenuation_at(phantom, centre) - 1);
}

}  // namespace

SelfTest judge_self_test(const Volume& volume) {
  const Phantom phantom = demo_phantom(self_test_radius_mm);
  const double water = error_percent(volume, phantom, {}, 0.2 * self_test_radius_mm);
  const double bead =
      error_percent(volume, phantom, phantom.back().centre_mm, phantom.back().radii_mm.x / 2);
  SelfTest test{.passed = std::abs(water) <= water_tolerance_percent &&
                          std::abs(bead) <= bead_tolerance_percent,
                .water_error_percent = water,
                .bead_error_percent = bead};
  if (!test.passed) {
    test.problem =
        fmt::format("Water is off by {:.2f}% and a bead by {:.1f}%, where {}% and {}% are allowed.",
                    water, bead, water_tolerance_percent, bead_tolerance_percent);
    test.remedy =
        "Do not trust results from this back end. Undo any overclocking, restart the computer, and "
        "send the support report if it fails again.";
  }
  return test;
}

SelfTest run_self_test(BackendChoice backend, const std::stop_token& stop) {
  constexpr int pixels = 96;
  const Geometry geometry = circular_geometry({.source_to_axis_mm = 1000,
                                               .source_to_detector_mm = 1500,
                                               .pixel_mm = {400.0 / pixels, 400.0 / pixels},
                                               .columns = pixels,
                                               .rows = pixels,
                                               .angles_deg = even_angles_deg(90, 360)});
  // Counts, so that the logarithm is tested too.
  const Scan scan = simulated_scan(demo_phantom(self_test_radius_mm), geometry, {.i0 = 60000});
  SelfTest test;
  try {
    MemorySink sink;
    Reconstructor().run(scan, {.backend = backend}, sink, stop);
    test = judge_self_test(*sink.volume());
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::interrupted) throw;
    test = {.problem = error.what(), .remedy = error.remedy()};
  }
  test.backend = backend == BackendChoice::cuda ? "cuda" : "cpu";
  return test;
}

}  // namespace feldspar
