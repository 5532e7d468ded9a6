#include <gtest/gtest.h>

#include <algorithm>

#include "recon/analysis/quality/report/scan_warnings.h"
#include "recon/check/movement.h"
#include "recon/check/scan_faults.h"
#include "tests/support/scans.h"

namespace feldspar {
namespace {

constexpr Exposure exposure{.i0 = 40'000, .photons = 40'000};

std::string ids_for(const Scan& scan) {
  const auto [job, survey] = surveyed_job(scan, {});
  std::string ids;
  for (const Note& note : scan_warnings(job, survey)) ids += note.id + ' ';
  return ids;
}

Scan scan_of(const Phantom& phantom, const CircularScan& circle = testing::test_circle(),
             const Exposure& beam = exposure) {
  return simulated_scan(phantom, circular_geometry(circle), beam);
}

Phantom light_phantom(double radius_mm) {
  Phantom phantom = demo_phantom(radius_mm);
  for (Ellipsoid& part : phantom) part.attenuation /= 4;
  return phantom;
}

TEST(ScanWarnings, AreSilentOnSoundScans) {
  EXPECT_EQ(ids_for(scan_of(light_phantom(100))), "");
  const Phantom rod{{.centre_mm = {30, 10, 0}, .radii_mm = {40, 40, 5000}, .attenuation = 0.01}};
  EXPECT_EQ(ids_for(scan_of(rod)), "");
  CircularScan offset = testing::test_circle(64, 180);
  offset.axis_offset_px = 22;
  EXPECT_EQ(ids_for(scan_of(light_phantom(150), offset)), "");
}

TEST(ScanWarnings, NameEachFaultAlone) {
  EXPECT_EQ(ids_for(scan_of(light_phantom(170))), "truncation ");
  Scan without_air = scan_of(light_phantom(170));
  without_air.facts.i0.reset();
  EXPECT_EQ(ids_for(without_air), "truncation ");
  EXPECT_EQ(ids_for(scan_of(light_phantom(100), testing::test_circle(), {.i0 = 80'000})),
            "saturation ");
  Phantom with_lead = light_phantom(100);
  with_lead.push_back({.radii_mm = {15, 15, 15}, .attenuation = 0.3});
  EXPECT_EQ(ids_for(scan_of(with_lead)), "photon-starvation ");
  EXPECT_EQ(ids_for(scan_of(light_phantom(100), testing::test_circle(64, 36))), "few-views ");

  CircularScan short_scan = testing::test_circle();
  short_scan.angles_deg = even_angles_deg(90, 210);
  EXPECT_EQ(ids_for(scan_of(light_phantom(100), short_scan)), "movement-unchecked ");
}

TEST(ScanWarnings, MeasureADriftOfTheObjectInEitherDirectionOfTurn) {
  for (const double arc_deg : {360.0, -360.0}) {
    CircularScan circle = testing::test_circle(96, 120);
    circle.angles_deg = even_angles_deg(120, arc_deg);
    const Geometry still = circular_geometry(circle);
    const double pixel_mm =
        circle.pixel_mm[0] * circle.source_to_axis_mm / circle.source_to_detector_mm;
    // The scanner drifting one way is the object drifting the other.
    Geometry drifting = still;
    for (int view = 0; view < 120; ++view) {
      const Vec3 drift = view / 119.0 * pixel_mm * Vec3{1.5, 0, -0.8};
      drifting.views[view].source = still.views[view].source - drift;
      drifting.views[view].detector_centre = still.views[view].detector_centre - drift;
    }
    Phantom phantom = light_phantom(50);
    for (Ellipsoid& part : phantom) part.centre_mm.y += 40;
    Scan scan = simulated_scan(phantom, still, exposure);
    EXPECT_EQ(ids_for(scan), "");
    scan.projections = phantom_source(phantom, drifting, exposure);
    const auto [job, survey] = surveyed_job(scan, {});
    const auto [columns, rows] = movement_px(job, survey).value();
    EXPECT_NEAR(columns, 1.5, 0.2);
    EXPECT_NEAR(rows, 0.8, 0.2);
    EXPECT_EQ(ids_for(scan), "movement ");
  }
}

}  // namespace
}  // namespace feldspar
