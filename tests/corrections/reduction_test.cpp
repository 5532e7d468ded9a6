#include "recon/preprocess/steps/reduction.h"

#include <fstream>

#include "recon/catalogue/option_table.h"
#include "recon/io/geometry/view_tables.h"
#include "recon/scan/turned.h"
#include "tests/corrections/faults.h"
#include "tests/support/scratch_folder.h"

namespace feldspar::testing {
namespace {

const Vec3 bead{31, -18, 12};
const Phantom bead_phantom{{bead, {14, 14, 14}, water_attenuation}};

Options around_bead() {
  Grid grid = centred_grid({24, 24, 24}, {2, 2, 2});
  grid.origin = grid.origin + bead;
  return on_grid(grid, BackendChoice::cpu);
}

void expect_bead_in_place(const Scan& scan, const Options& options) {
  const Volume volume = reconstruct(scan, options).volume;
  EXPECT_LT(length(centroid_in_ball(volume, bead, 22, 0) - bead), 0.1);
  EXPECT_NEAR(mean_in_ball(volume, bead, 6) / water_attenuation, 1, 0.02);
}

TEST(Reduction, CropBinningAndFewerViewsKeepTheObjectInPlace) {
  CircularScan circle = test_circle(128, 120);
  circle.axis_offset_px = 2.5;
  circle.tilt_deg = 1;
  Scan scan = counts_of(bead_phantom, circle);
  scan.flats = flat_field(scan, [](Ray, double counts) { return counts; });
  Options options = around_bead();
  options.edit<Reduction>() = {
      .crop_px = {7, 2, 21, 30}, .binning = {2, 3}, .skipped_views = "4, 50", .view_step = 2};
  expect_bead_in_place(scan, options);
  EXPECT_EQ(make_job(scan, options).projections->layout(),
            (StackLayout{59, 25, 58, PixelType::f32, 65'535}));

  const Scan sideways =
      simulated_scan(bead_phantom, turned(circular_geometry(circle)), {.rays_per_side = 2});
  expect_bead_in_place(sideways, options);
}

TEST(Reduction, TheDefaultVoxelGrowsWithTheBinning) {
  const Scan scan = counts_of({}, thin_circle(64, 8));
  EXPECT_DOUBLE_EQ(make_job(scan, with_options({}, {{"bin", "2"}})).grid.spacing.x,
                   2 * make_job(scan, {}).grid.spacing.x);
}

TEST(Reduction, ViewListsAreReadAsPeopleTypeThem) {
  for (const char* text : {"0,3-5", "0; 3 - 5", " 5–3  0 ", "0,3..5,", "0 3 4 5 4"}) {
    EXPECT_EQ(kept_views({.skipped_views = text}, 8), (std::vector{1, 2, 6, 7})) << text;
  }
  for (const char* text : {"8", "-1", "2-", "1.5", "first", "0-7", "99999999999"}) {
    EXPECT_EQ(error_of([&] { kept_views({.skipped_views = text}, 8); }).kind(), ErrorKind::input)
        << text;
  }
}

TEST(Reduction, ACropThatLeavesNothingIsRefused) {
  const Scan scan = counts_of({}, thin_circle(64, 8));
  EXPECT_TRUE(
      std::string(error_of([&] { make_job(scan, with_options({}, {{"crop", "0,0,4,4"}})); }).what())
          .starts_with("Crop"));
}

TEST(Shifts, UndoAWobblingPicture) {
  const Geometry steady = circular_geometry(test_circle(96, 90));
  Geometry wobbling = steady;
  std::vector<std::array<double, 2>> shifts;
  for (View& view : wobbling.views) {
    const auto phase = static_cast<double>(shifts.size());
    const auto [right, down] =
        shifts.emplace_back(std::array{2 * std::sin(0.07 * phase), 0.02 * phase});
    view.detector_centre = view.detector_centre - right * view.column_step - down * view.row_step;
  }
  Scan scan = simulated_scan(bead_phantom, wobbling, {.rays_per_side = 2});
  scan.geometry = steady;
  scan.shifts_px = shifts;
  expect_bead_in_place(scan, around_bead());
  scan.shifts_px.pop_back();
  EXPECT_NE(
      std::string(error_of([&] { make_job(scan, {}); }).what()).find("89 shifts for 90 views"),
      std::string::npos);
}

TEST(Shifts, TablesAreReadAsPeopleSaveThem) {
  const ScratchFolder folder;
  const auto read = [&](const char* text) {
    std::ofstream(folder / "shifts.csv") << text;
    return read_shifts_px(folder / "shifts.csv");
  };
  const std::vector<std::array<double, 2>> expected{{0.5, -1}, {0, 2.25}, {-3, 0}};
  for (const char* text :
       {"0.5 -1\n0 2.25\n-3 0\n", "Drift\r\n\r\nview;dx;dy\r\n1;0,5;-1\r\n2;0;2,25\r\n3;-3;0\r\n",
        "angle,Y shift (px),X shift (px)\n0,-1,0.5\n120,2.25,0\n240,0,-3\n"}) {
    EXPECT_EQ(read(text), expected) << text;
  }
  EXPECT_EQ(read("0.5\n0\n-3\n").back(), (std::array{-3.0, 0.0}));
  for (const char* text :
       {"x (mm),y (mm)\n0.5,1\n0,2.5\n", "1 5 3\n7 2 1\n2 2 2\n", "0.5 1\n0 oops\n1 1\n"}) {
    EXPECT_EQ(error_of([&] { read(text); }).kind(), ErrorKind::input) << text;
  }
}

}  // namespace
}  // namespace feldspar::testing
