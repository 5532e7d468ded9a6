#include "recon/catalogue/option_table.h"
#include "tests/engine/on_backend.h"

namespace feldspar::testing {
namespace {

ON_BOTH_BACKENDS(Gaps);
ON_BOTH_BACKENDS(Slabs);

/// Pixels are 1 mm at the axis.
CircularScan thin_circle(double arc_deg, double offset_px, int rows = 4) {
  return {.source_to_axis_mm = 200,
          .source_to_detector_mm = 400,
          .pixel_mm = {2, 2},
          .columns = 64,
          .rows = rows,
          .angles_deg = even_angles_deg(static_cast<int>(arc_deg / 1.5), arc_deg),
          .axis_offset_px = offset_px};
}

Scan rod_scan(double radius_mm, const Geometry& geometry, Vec3 centre = {1, 2, 0}) {
  return simulated_scan({{centre, {radius_mm, radius_mm, 1e4}, water_attenuation}}, geometry);
}

/// The RMS error of the worst slice, as a share of water, in the voxels that the mask keeps.
double rod_error(const Volume& volume, double radius_mm, Vec3 centre = {1, 2, 0}) {
  const Grid& grid = volume.grid();
  double worst = 0;
  int all = 0;
  for (std::int64_t k = 0; k < grid.size[2]; ++k) {
    double squares = 0;
    int count = 0;
    for (std::int64_t at = 0; at < grid.size[0] * grid.size[1]; ++at) {
      const std::int64_t j = at / grid.size[0];
      const Vec3 point = grid.position(at % grid.size[0], j, k) - centre;
      const float value = volume.voxels()[volume.offset(0, 0, k) + at];
      if (std::hypot(point.x, point.y) > radius_mm || (value == 0 && k != grid.size[2] / 2))
        continue;
      squares += std::pow(value / water_attenuation - 1, 2);
      ++count;
    }
    worst = std::max(worst, std::sqrt(squares / std::max(count, 1)));
    all += count;
  }
  EXPECT_GT(all, 100);
  return worst;
}

TEST_P(Gaps, ThatOppositeRaysFillCostNothing) {
  for (const double offset_px : {0.0, 5.0}) {
    const Scan scan = rod_scan(22, circular_geometry(thin_circle(360, offset_px)));
    const Result result =
        reconstruct(scan, with_options({.backend = GetParam()}, {{"skip-views", "10-29,60-69"}}));
    EXPECT_LT(rod_error(result.volume, 17), 0.01);
    EXPECT_FALSE(result.has_note("limited-angle"));
  }
}

TEST_P(Gaps, InAHalfFanAreBridgedAndNamed) {
  const Scan scan = rod_scan(48, circular_geometry(thin_circle(360, 24)));
  const Result result =
      reconstruct(scan, with_options({.backend = GetParam()}, {{"skip-views", "50-53"}}));
  EXPECT_LT(rod_error(result.volume, 43), 0.03);
  const auto note = std::ranges::find(result.profile.notes, "limited-angle", &Note::id);
  ASSERT_NE(note, result.profile.notes.end());
  EXPECT_NE(note->message.find("from 73.5° to 81.0°"), std::string::npos);
}

TEST_P(Gaps, AreNoneInTwoShortSweepsWithOppositeOffsets) {
  Geometry geometry = circular_geometry(thin_circle(220, 22));
  std::ranges::copy(circular_geometry(thin_circle(220, -22)).views,
                    std::back_inserter(geometry.views));
  const Result result = reconstruct(rod_scan(45, geometry), {.backend = GetParam()});
  EXPECT_LT(rod_error(result.volume, 40), 0.01);
  EXPECT_FALSE(result.has_note("limited-angle"));
}

TEST_P(Gaps, AreNoneInAPartialTurnAroundASmallObject) {
  const Geometry geometry = circular_geometry(thin_circle(190, 0));
  EXPECT_FALSE(
      reconstruct(rod_scan(12, geometry), {.backend = GetParam()}).has_note("limited-angle"));
  EXPECT_TRUE(
      reconstruct(rod_scan(26, geometry), {.backend = GetParam()}).has_note("limited-angle"));
}

TEST_P(Slabs, FollowAnAxisThatIsNotAtTheOrigin) {
  constexpr Vec3 axis{40, -25, 0};
  Geometry geometry = circular_geometry(thin_circle(360, 0));
  for (View& view : geometry.views) {
    view.source = view.source + axis;
    view.detector_centre = view.detector_centre + axis;
  }
  const Result result = reconstruct(rod_scan(27, geometry, axis), {.backend = GetParam()});
  EXPECT_EQ(result.volume.grid().size, (Index3{64, 64, 4}));
  EXPECT_LT(rod_error(result.volume, 22, axis), 0.01);
}

TEST_P(Slabs, OfFdkKeepTheirValueToTheEdgeOfTheDetector) {
  const Scan scan = rod_scan(26, circular_geometry(thin_circle(360, 0, 2)));
  EXPECT_LT(
      rod_error(
          reconstruct(scan, with_options({.backend = GetParam()}, {{"spacing", "1,1,0.4"}})).volume,
          21),
      0.01);
}

TEST_P(Slabs, OfIterativeMethodsAreRightAtAnyThicknessAndVoxelSize) {
  CircularScan circle = thin_circle(360, 0, 8);
  circle.angles_deg = even_angles_deg(90, 360);
  const Scan scan = rod_scan(24, circular_geometry(circle));
  for (const auto& [method, size, spacing] :
       std::initializer_list<std::array<const char*, 3>>{{"sart", "64,64,1", "1"},
                                                         {"sart", "64,64,8", "1"},
                                                         {"sart", "32,32,2", "2,2,4"},
                                                         {"cgls", "32,32,1", "2,2,1"},
                                                         {"cgls", "90,90,1", "0.7,0.7,2"}}) {
    const Options options =
        with_options({.backend = GetParam()}, {{"method", method},
                                               {"size", size},
                                               {"spacing", spacing},
                                               {"iterations", method[0] == 's' ? "3" : "10"}});
    EXPECT_LT(rod_error(reconstruct(scan, options).volume, 18), 0.04) << method << ' ' << size;
  }
}

TEST_P(Slabs, OfSartAreRightInsideAnObjectWiderThanTheField) {
  const Scan scan = rod_scan(45, circular_geometry(thin_circle(360, 0)));
  const Result result = reconstruct(
      scan, with_options(
                {.backend = GetParam()},
                {{"method", "sart"}, {"iterations", "2"}, {"spacing", "2"}, {"window", "hann"}}));
  EXPECT_LT(rod_error(result.volume, 27), 0.04);
  EXPECT_TRUE(result.has_note("truncation"));
  EXPECT_TRUE(result.has_note("unused-options"));
}

}  // namespace
}  // namespace feldspar::testing
