#include "recon/trajectories/visibility.h"

#include <gtest/gtest.h>

#include "tests/support/scans.h"

namespace feldspar::testing {
namespace {

TEST(Visibility, ASliceOfAHelixIsSeenByTheViewsThatPassIt) {
  // Rows of 1 mm, and a rise of 1 mm a view: view v sees the heights from v - 4.5 to v + 4.5.
  Geometry helix = circular_geometry({.beam = Beam::parallel,
                                      .pixel_mm = {1, 1},
                                      .columns = 8,
                                      .rows = 8,
                                      .angles_deg = even_angles_deg(100, 720)});
  for (int view = 0; view < 100; ++view) helix.views[view].detector_centre.z += view;
  const Grid grid{.size = {2, 2, 200}};
  const ViewRange views = Visibility(helix).of(grid, {{0, 0, 40}, {2, 2, 3}}).views;
  EXPECT_EQ(views.first, 35);
  EXPECT_EQ(views.end(), 48);
  EXPECT_EQ(Visibility(helix).of(grid, {{0, 0, 150}, {2, 2, 3}}).views.count, 1);
}

}  // namespace
}  // namespace feldspar::testing
