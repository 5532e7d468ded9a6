// FDK against analytic truth.

#include <random>

#include "recon/catalogue/option_table.h"
#include "recon/scan/turned.h"
#include "tests/engine/on_backend.h"

namespace feldspar::testing {
namespace {

ON_BOTH_BACKENDS(Accuracy);

constexpr double voxel_mm = 2;
constexpr Vec3 bead{47.3, -31.9, 7.7};
constexpr double bead_radius_mm = 8;
const Phantom ball_with_bead{
    {{3, -2, 0}, {100, 95, 100}, water_attenuation, 20},
    {bead, {bead_radius_mm, bead_radius_mm, bead_radius_mm}, 2 * water_attenuation}};

CircularScan fine_circle() {
  CircularScan scan = test_circle(128, 180);
  scan.rows = 40;
  return scan;
}

Grid central_slab() { return centred_grid({110, 110, 26}, {voxel_mm, voxel_mm, voxel_mm}); }

/// Water within 0.25% at the centre and far from it, and the bead within 0.05 voxel.
Result expect_true_to_phantom(const Geometry& geometry, const Options& options) {
  Result result =
      reconstruct(simulated_scan(ball_with_bead, geometry, {.rays_per_side = 2}), options);
  for (const Vec3 centre : {Vec3{0, 0, 0}, {-60, 10, 0}, {10, 60, 0}, {-20, -60, 0}}) {
    EXPECT_NEAR(mean_in_ball(result.volume, centre, 14) / water_attenuation, 1, 0.0025)
        << "at " << centre.x << ", " << centre.y;
  }
  const Vec3 found =
      centroid_in_ball(result.volume, bead, bead_radius_mm + 3 * voxel_mm, water_attenuation);
  EXPECT_LT(length(found - bead) / voxel_mm, 0.05);
  return result;
}

Result expect_true_to_phantom(const CircularScan& scan, BackendChoice backend) {
  return expect_true_to_phantom(circular_geometry(scan), on_grid(central_slab(), backend));
}

TEST_P(Accuracy, FullTurn) {
  const Result result = expect_true_to_phantom(fine_circle(), GetParam());
  EXPECT_FALSE(result.has_note("short-scan"));
  EXPECT_FALSE(result.has_note("offset-detector"));
  EXPECT_FALSE(result.has_note("repeated-view"));
}

TEST_P(Accuracy, ReversedTurn) {
  CircularScan scan = fine_circle();
  scan.angles_deg = even_angles_deg(180, -360);
  expect_true_to_phantom(scan, GetParam());
}

TEST_P(Accuracy, ShortScanEitherWayAndAcrossZero) {
  for (const double arc : {200, -200, 290}) {
    SCOPED_TRACE(arc);
    CircularScan scan = fine_circle();
    scan.angles_deg = even_angles_deg(150, arc);
    for (double& angle : scan.angles_deg) angle += 123;
    const Result result = expect_true_to_phantom(scan, GetParam());
    EXPECT_TRUE(result.has_note("short-scan"));
    EXPECT_FALSE(result.has_note("limited-angle"));
  }
}

TEST_P(Accuracy, UnevenAnglesInAnyOrder) {
  CircularScan scan = fine_circle();
  std::mt19937 random(3);
  for (double& angle : scan.angles_deg) {
    angle += 25 * std::sin(radians(2 * angle)) + std::uniform_real_distribution(-0.5, 0.5)(random);
  }
  std::ranges::shuffle(scan.angles_deg, random);
  EXPECT_FALSE(expect_true_to_phantom(scan, GetParam()).has_note("short-scan"));
}

TEST_P(Accuracy, RepeatedLastViewCountsOnce) {
  CircularScan scan = fine_circle();
  scan.angles_deg.push_back(360);
  EXPECT_TRUE(expect_true_to_phantom(scan, GetParam()).has_note("repeated-view"));
}

TEST_P(Accuracy, OffsetDetectorOnEitherSide) {
  for (const auto& [columns, offset] : {std::pair{76, 26.3}, {76, -26.3}, {120, 7.6}}) {
    SCOPED_TRACE(offset);
    CircularScan scan = fine_circle();
    scan.columns = columns;
    scan.axis_offset_px = offset;
    EXPECT_TRUE(expect_true_to_phantom(scan, GetParam()).has_note("offset-detector"));
  }
}

TEST_P(Accuracy, TiltedDetector) {
  CircularScan scan = fine_circle();
  scan.tilt_deg = 2;
  scan.slant_deg = -8;
  scan.central_row_px = 22.2;
  expect_true_to_phantom(scan, GetParam());
}

TEST_P(Accuracy, TiltedOffsetDetector) {
  CircularScan scan = fine_circle();
  scan.columns = 80;
  scan.axis_offset_px = -22;
  scan.tilt_deg = 1.5;
  expect_true_to_phantom(scan, GetParam());
}

TEST_P(Accuracy, DetectorTurnedAsideAndMirrored) {
  Geometry geometry = circular_geometry(fine_circle());
  for (View& view : geometry.views)
    view.column_step = -rotated(view.column_step, {0, 0, 1}, radians(7));
  expect_true_to_phantom(geometry, options_for(central_slab()));
}

TEST_P(Accuracy, HorizontalAxis) {
  expect_true_to_phantom(turned(circular_geometry(fine_circle())), options_for(central_slab()));
}

TEST_P(Accuracy, ParallelBeamOverHalfAndWholeTurns) {
  for (const auto& [views, arc] : {std::pair{180, 180.0}, {181, 181.0}, {180, 360.0}}) {
    SCOPED_TRACE(arc);
    CircularScan scan = fine_circle();
    scan.beam = Beam::parallel;
    scan.pixel_mm = {2, 2};
    scan.angles_deg = even_angles_deg(views, arc);
    expect_true_to_phantom(scan, GetParam());
  }
}

TEST_P(Accuracy, WindowsKeepTheMeanAndLowerTheNoiseInOrder) {
  const Phantom ball{ball_with_bead.front()};
  const Geometry geometry = circular_geometry(fine_circle());
  const Scan exact = simulated_scan(ball, geometry);
  const Scan noisy = simulated_scan(ball, geometry, {.photons = 1e5});
  Options options = options_for(centred_grid({40, 40, 4}, {2, 2, 2}));
  double last_noise = 1;
  for (const auto& [window, cutoff] : {std::pair{"ram-lak", 1.0},
                                       {"shepp-logan", 1.0},
                                       {"cosine", 1.0},
                                       {"hamming", 1.0},
                                       {"hann", 1.0},
                                       {"hann", 0.5}}) {
    options = with_options(options, {{"window", window}, {"cutoff", std::vector{cutoff}}});
    const Volume clean = reconstruct(exact, options).volume;
    EXPECT_NEAR(mean_in_ball(clean, {}, 30) / water_attenuation, 1, 0.0025);
    const double noise = rms_difference(reconstruct(noisy, options).volume, clean);
    EXPECT_LT(noise, 0.97 * last_noise);
    last_noise = noise;
  }
}

TEST_P(Accuracy, RtksFrameHoldsTheBeadAtItsOwnCoordinates) {
  Scan scan =
      simulated_scan(ball_with_bead, circular_geometry(fine_circle()), {.rays_per_side = 2});
  scan.frame = Frame::axis_y;
  const Volume volume =
      reconstruct(scan, options_for(centred_grid({70, 26, 60}, {2, 2, 2}))).volume;
  const Vec3 expected{bead.x, bead.z, -bead.y};
  EXPECT_LT(length(centroid_in_ball(volume, expected, 14, water_attenuation) - expected), 0.1);
}

TEST_P(Accuracy, AnObliqueGridOfUnequalSpacingHoldsTheBead) {
  Grid grid{.size = {31, 23, 27}, .spacing = {1.1, 1.7, 1.3}};
  for (Vec3& axis : grid.axes) axis = rotated(axis, normalised({1, 2, 3}), 0.7);
  grid.origin = bead - grid.position(15, 11, 13);
  const Scan scan =
      simulated_scan(ball_with_bead, circular_geometry(fine_circle()), {.rays_per_side = 2});
  const Volume volume = reconstruct(scan, options_for(grid)).volume;
  EXPECT_LT(length(centroid_in_ball(volume, bead, 14, water_attenuation) - bead), 0.1);
  EXPECT_NEAR(mean_in_ball(volume, bead, 4) / water_attenuation, 3, 0.03);
}

TEST_P(Accuracy, PaddingRemovesMostOfTheTruncationError) {
  CircularScan circle = fine_circle();
  circle.columns = 80;
  const Scan scan = simulated_scan({ball_with_bead.front()}, circular_geometry(circle));
  Options options = options_for(centred_grid({80, 80, 2}, {2, 2, 2}));
  const auto error = [&] {
    return std::abs(mean_in_ball(reconstruct(scan, options).volume, {65, 0, 0}, 8) -
                    water_attenuation);
  };
  const double unpadded = error();
  options = with_options(options, {{"pad", "0.25"}});
  EXPECT_LT(error(), 0.5 * unpadded);
}

}  // namespace
}  // namespace feldspar::testing
