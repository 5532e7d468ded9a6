#include <algorithm>

#include "recon/catalogue/option_table.h"
#include "tests/ui/support/waiting.h"
#include "tests/ui/window/window_fixture.h"
#include "ui/kit/plot_widget.h"

namespace feldspar::testing {
namespace {

TEST_F(Window, AnIterativeRunShowsItsResidualAndCanBeStoppedAndKept) {
  write_bead_scan(std_path(path("bead")), test_circle(32, 40));
  drop({path("bead")});
  click("method section");
  choose("method", "CGLS");
  type("iterations", "1000");
  click("reconstruct");
  const auto& series = child<PlotWidget>("iteration residuals").series();
  ASSERT_TRUE(wait_until([&] { return !series.empty() && series[0].points.size() >= 12; }));
  click("stop and keep");
  settle();

  const QPolygonF& residuals = series[0].points;
  EXPECT_LT(residuals.size(), 1000);
  EXPECT_LT(residuals.back().y(), 0.2 * residuals.front().y());
  ASSERT_EQ(workspace->results().rowCount(), 1);
  EXPECT_EQ(
      option_text(workspace->results().current()->recipe->options, *find_option("iterations")),
      std::to_string(residuals.size()));
  EXPECT_NEAR(mean_in_ball(current_volume(), {-20, 0, 0}, 40), water_attenuation, 1e-3);
}

TEST_F(Window, ReprojectionSinglesOutAViewThatDoesNotBelong) {
  write_bead_scan(std_path(path("bead")));
  ASSERT_TRUE(QFile::remove(path("bead/view_0010.tif")));
  ASSERT_TRUE(QFile::copy(path("bead/view_0050.tif"), path("bead/view_0010.tif")));
  drop({path("bead")});
  click("reconstruct");
  settle();
  press(QKeySequence("Ctrl+6"));
  click("reproject");
  settle();

  const QPolygonF& residuals = child<PlotWidget>("view residuals").series().at(0).points;
  ASSERT_EQ(residuals.size(), 90);
  EXPECT_EQ(std::ranges::max(residuals, {}, &QPointF::y).x(), 11);
}

}  // namespace
}  // namespace feldspar::testing
