// --sampling footprint.

#include "recon/catalogue/option_table.h"
#include "tests/engine/on_backend.h"

namespace feldspar::testing {
namespace {

ON_BOTH_BACKENDS(FootprintSampling);

Options with_footprint(const Options& options) {
  return with_options(options, {{"sampling", "footprint"}});
}

const Phantom water_ball{{{}, {100, 100, 100}, water_attenuation}};

TEST_P(FootprintSampling, KeepsTheValueAndLowersTheNoise) {
  const Geometry geometry = circular_geometry(test_circle(160, 120));
  const Scan scan = simulated_scan(water_ball, geometry, {.photons = 1e5});
  const Grid grid = centred_grid({20, 20, 20}, {4, 4, 4});  // 2.4 pixels.
  Volume water(grid);
  std::ranges::fill(water.voxels(), water_attenuation);
  const Result point = reconstruct(scan, options_for(grid));
  const Result footprint = reconstruct(scan, with_footprint(options_for(grid)));
  EXPECT_TRUE(point.has_note("coarse-voxels"));
  EXPECT_FALSE(footprint.has_note("coarse-voxels"));
  EXPECT_NEAR(mean_in_ball(footprint.volume, {}, 38) / water_attenuation, 1, 0.003);
  EXPECT_LT(rms_difference(footprint.volume, water), 0.42 * rms_difference(point.volume, water));
}

TEST_P(FootprintSampling, AVoxelHoldsTheMeanOfWhatItCovers) {
  // Tall voxels, and a foil a third as thick that lies off their centres.
  const Scan scan = simulated_scan({{{0, 0, 2.5}, {60, 60, 1.5}, 1}},
                                   circular_geometry(test_circle(256, 60)), {.rays_per_side = 2});
  const Grid grid = centred_grid({3, 3, 5}, {1, 1, 9});
  EXPECT_LT(reconstruct(scan, options_for(grid)).volume.at(1, 1, 2), 0.05);
  const Volume mean = reconstruct(scan, with_footprint(options_for(grid))).volume;
  EXPECT_NEAR(mean.at(1, 1, 2) + mean.at(1, 1, 3), 1 / 3.0, 0.01);
  EXPECT_GT(mean.at(1, 1, 2), 0.28);
}

TEST_P(FootprintSampling, AThickUprightSliceIsNotBlurredWithinItsPlane) {
  const CircularScan circle = test_circle(128, 90);
  const double voxel = circle.pixel_mm[0] / 1.5;
  const Scan scan = simulated_scan({{{}, {2.5, 2.5, 2.5}, 1}}, circular_geometry(circle));
  const Options options = options_for(centred_grid({15, 1, 15}, {voxel, 6 * voxel, voxel}));
  EXPECT_GT(mtf50_along(reconstruct(scan, with_footprint(options)).volume, 0),
            0.97 * mtf50_along(reconstruct(scan, options).volume, 0));
}

TEST_P(FootprintSampling, ChangesNothingAtOneVoxelAPixel) {
  const CircularScan circle = test_circle();
  const Scan scan = simulated_scan(demo_phantom(100), circular_geometry(circle));
  const double voxel = circle.pixel_mm[0] / 1.5;
  const Options options = options_for(centred_grid({30, 30, 30}, {voxel, voxel, voxel}));
  const Result point = reconstruct(scan, options);
  EXPECT_FALSE(point.has_note("coarse-voxels"));
  EXPECT_EQ(largest_difference(reconstruct(scan, with_footprint(options)).volume, point.volume), 0);
}

TEST_P(FootprintSampling, SlabsAndBackendsAgree) {
  const Scan scan =
      simulated_scan(demo_phantom(100), circular_geometry(test_circle(128, 40)), {.photons = 1e5});
  for (const Vec3 voxel : {Vec3{2, 2, 3.4}, {2, 2, 7}}) {
    const Grid grid = centred_grid({110, 110, 80}, voxel);
    const Volume one = reconstruct(scan, with_footprint(on_grid(grid, BackendChoice::cpu))).volume;
    Options options = with_footprint(options_for(grid));
    options.memory_limit_bytes = options.gpu_memory_limit_bytes = 3 << 20;
    const Result many = reconstruct(scan, options);
    EXPECT_GT(many.profile.workload.slabs, 1);
    // The texture units' shares have 8 bits.
    EXPECT_LT(largest_difference(one, many.volume),
              (GetParam() == BackendChoice::cpu ? 1e-4 : 2e-3) * peak(one));
  }
}

}  // namespace
}  // namespace feldspar::testing
