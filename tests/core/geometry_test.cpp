#include <gtest/gtest.h>

#include <random>

#include "recon/scan/turned.h"
#include "tests/support/scans.h"

namespace feldspar::testing {
namespace {

DetectorPoint shadow(const Geometry& geometry, int view, Vec3 point) {
  return project(projection_matrix(geometry, geometry.views[view]), point);
}

CircularScan random_circle(std::mt19937& random) {
  const auto within = [&](double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
  };
  return {.source_to_axis_mm = within(50, 500),
          .source_to_detector_mm = within(600, 1500),
          .pixel_mm = {within(0.1, 1), within(0.1, 1)},
          .columns = 100,
          .rows = 70,
          .angles_deg = {within(-90, 0), within(10, 90), within(100, 170)},
          .axis_offset_px = within(-30, 30),
          .central_row_px = within(0, 70),
          .tilt_deg = within(-5, 5),
          .slant_deg = within(-5, 5)};
}

void expect_same(const CircularScan& a, const CircularScan& b) {
  EXPECT_NEAR(a.source_to_axis_mm, b.source_to_axis_mm, 1e-6);
  EXPECT_NEAR(a.source_to_detector_mm, b.source_to_detector_mm, 1e-6);
  EXPECT_NEAR(a.pixel_mm[0], b.pixel_mm[0], 1e-6);
  EXPECT_NEAR(a.pixel_mm[1], b.pixel_mm[1], 1e-6);
  EXPECT_NEAR(a.angles_deg[2], b.angles_deg[2], 1e-6);
  EXPECT_NEAR(a.axis_offset_px, b.axis_offset_px, 1e-6);
  EXPECT_NEAR(*a.central_row_px, *b.central_row_px, 1e-6);
  EXPECT_NEAR(a.tilt_deg, b.tilt_deg, 1e-6);
  EXPECT_NEAR(a.slant_deg, b.slant_deg, 1e-6);
}

TEST(Geometry, APointProjectsWhereSimilarTrianglesPutIt) {
  CircularScan scan = test_circle(400, 4);
  scan.axis_offset_px = 7;
  scan.central_row_px = 100;
  // At 90° the source is at +x and columns run along +y.
  const DetectorPoint point = shadow(circular_geometry(scan), 1, {200, 40, -80});
  EXPECT_NEAR(point.column, 199.5 + 7 + 40 * 1500.0 / 800, 1e-9);
  EXPECT_NEAR(point.row, 100 + 80 * 1500.0 / 800, 1e-9);
  EXPECT_NEAR(point.depth, 800.0 / 1500, 1e-12);
}

TEST(Geometry, AParallelBeamDoesNotMagnify) {
  CircularScan scan = test_circle(400, 4);
  scan.beam = Beam::parallel;
  const DetectorPoint point = shadow(circular_geometry(scan), 1, {200, 40, -80});
  EXPECT_NEAR(point.column, 199.5 + 40, 1e-9);
  EXPECT_NEAR(point.row, 199.5 + 80, 1e-9);
}

TEST(Geometry, PositiveTiltMovesTheAxisToHigherColumnsFurtherDown) {
  CircularScan scan = test_circle();
  scan.tilt_deg = 2;
  const Geometry geometry = circular_geometry(scan);
  const DetectorPoint top = shadow(geometry, 5, {0, 0, 50});
  const DetectorPoint bottom = shadow(geometry, 5, {0, 0, -50});
  EXPECT_NEAR((bottom.column - top.column) / (bottom.row - top.row), std::tan(radians(2)), 1e-9);
}

TEST(Geometry, PositiveSlantBringsRowZeroTowardTheSource) {
  CircularScan scan = test_circle();
  scan.slant_deg = 3;
  EXPECT_NEAR(circular_geometry(scan).views[0].row_step.y, 6.25 * std::sin(radians(3)), 1e-9);
}

TEST(Geometry, ACircularScanIsRecoveredFromItsViews) {
  std::mt19937 random(1);
  for (int round = 0; round < 50; ++round) {
    const CircularScan scan = random_circle(random);
    expect_same(nearest_circular_scan(circular_geometry(scan)), scan);
  }
}

TEST(Geometry, AdjustingReachesTheWantedValuesAndKeepsAMirroredDetector) {
  std::mt19937 random(2);
  for (int round = 0; round < 40; ++round) {
    Geometry geometry = circular_geometry(random_circle(random));
    for (View& view : geometry.views) {
      if (round % 2 == 1) view.row_step = -view.row_step;
      if (round % 4 >= 2) view.column_step = -view.column_step;
    }
    const CircularScan wanted = random_circle(random);
    const Geometry result = adjusted(geometry, wanted);
    expect_same(nearest_circular_scan(result), wanted);
    EXPECT_GT(result.views[0].row_step.z * geometry.views[0].row_step.z, 0);
  }
}

TEST(Geometry, AdjustingKeepsTheWobbleOfSingleViews) {
  Geometry geometry = circular_geometry(test_circle(64, 4));
  View& wobbly = geometry.views[2];
  wobbly.detector_centre = wobbly.detector_centre + 0.8 * wobbly.column_step;
  CircularScan wanted = nearest_circular_scan(geometry);
  wanted.axis_offset_px += 5;
  const Geometry result = adjusted(geometry, wanted);
  EXPECT_NEAR(shadow(result, 1, {}).column, 31.5 + 5, 1e-6);
  EXPECT_NEAR(shadow(result, 2, {}).column, 31.5 + 5 - 0.8, 1e-6);
}

TEST(Turning, ImagesAndGeometryStayTogether) {
  CircularScan scan = test_circle(24, 3);
  scan.rows = 17;
  const Geometry geometry = circular_geometry(scan);
  const Image turned_after = read_image(*turned(phantom_source(demo_phantom(100), geometry)), 1);
  const Image turned_before = read_image(*phantom_source(demo_phantom(100), turned(geometry)), 1);
  ASSERT_EQ(turned_after.columns, 17);
  for (std::size_t i = 0; i < turned_after.pixels.size(); ++i) {
    ASSERT_NEAR(turned_after.pixels[i], turned_before.pixels[i], 1e-5);
  }
}

}  // namespace
}  // namespace feldspar::testing
