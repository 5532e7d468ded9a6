#include <QListWidget>

#include "tests/ui/support/pixels.h"
#include "tests/ui/support/waiting.h"
#include "tests/ui/window/window_fixture.h"
#include "ui/pages/align/align_page.h"
#include "ui/pages/banner.h"
#include "ui/pages/projections/projections_page.h"
#include "ui/viewer/slices/image_view.h"
#include "ui/viewer/viewer_model.h"

namespace feldspar::testing {
namespace {

TEST_F(Window, AsksForMissingGeometryAndPreviewsOnceItIsTyped) {
  write_bead_images(std_path(path("bare")), test_circle());
  answer_file_dialog(path("bare"));
  click("open folder");
  settle();
  EXPECT_EQ(text_of("pixel badge"), "needed");
  EXPECT_EQ(text_of("arc badge"), "assumed");
  EXPECT_TRUE(child("source-to-axis").hasFocus());
  click("reconstruct");
  EXPECT_EQ(window->banner().notice().message, "The geometry is not complete.");

  type("source-to-axis", "1000 mm");
  type("source-to-detector", "1500");
  type("pixel", "6.25");
  settle();
  EXPECT_FALSE(window->banner().isVisible());
  EXPECT_TRUE(window->page<AlignPage>().isVisible());
  EXPECT_EQ(text_of("pixel badge"), "typed");
  EXPECT_EQ(text_of("i0 badge"), "estimated");
  ASSERT_TRUE(preview.volume);
  EXPECT_NEAR(mean_in_ball(*preview.volume, {}, 30), water_attenuation, 1e-4);
  EXPECT_TRUE(text_of("estimate").starts_with("64 × 64 × ")) << text_of("estimate");
}

TEST_F(Window, EveryChangeIsPreviewedAndCanBeUndone) {
  open_bead_scan();
  EXPECT_EQ(text_of("source-to-axis badge"), "read");
  // Or the grid would follow the field of view, which an offset changes.
  type("size", "60");
  settle();
  const Preview sharp = preview;
  const QImage sharp_picture = window->page<AlignPage>().view().grab().toImage();

  type("axis-offset", "-2,5");
  for (int n = 0; n < 2; ++n) press(Qt::Key_Down);
  settle();
  EXPECT_EQ(preview.options.axis_offset_px.value, -3);
  EXPECT_GT(rms_difference(*preview.volume, *sharp.volume), 1e-3);
  EXPECT_NE(window->page<AlignPage>().view().grab().toImage(), sharp_picture);

  press(QKeySequence("Ctrl+Z"));
  EXPECT_EQ(text_of("axis-offset"), "-2.5");
  press(QKeySequence("Ctrl+Z"));
  settle();
  EXPECT_EQ(text_of("axis-offset badge"), "assumed");
  EXPECT_LT(largest_difference(*preview.volume, *sharp.volume), 1e-6);
  click("redo");
  EXPECT_EQ(text_of("axis-offset"), "-2.5");

  QTest::keyClick(&child("preview height"), Qt::Key_PageDown);
  settle();
  EXPECT_EQ(preview.slice, sharp.slice - 10);
}

TEST_F(Window, FailuresGiveCauseAndRemedyAndTheSettingsSurvive) {
  open_bead_scan();
  type("axis-offset", "1.5");
  type("pixel", "<b>wide");
  EXPECT_TRUE(child("pixel refusal").isVisible());
  EXPECT_EQ(text_of("pixel"), "6.25");

  type("source-to-axis", "2000");
  settle();
  EXPECT_TRUE(window->banner().isVisible());
  click("source-to-axis button");
  settle();
  EXPECT_FALSE(window->banner().isVisible());

  QDir().mkpath(path("empty"));
  drop({path("empty")});
  EXPECT_TRUE(window->banner().isVisible());
  EXPECT_TRUE(window->banner().notice().message.contains(path("empty")));
  EXPECT_FALSE(window->banner().notice().remedy.isEmpty());
  EXPECT_EQ(text_of("axis-offset"), "1.5");
  EXPECT_EQ(text_of("source-to-axis"), "1000");
}

TEST_F(Window, AsksHowHeaderlessFilesAreLaidOut) {
  QFile file(path("views.raw"));
  ASSERT_TRUE(file.open(QFile::WriteOnly));
  file.write(QByteArray(8 * 6 * 5, 100));
  file.close();
  drop({path("views.raw")});
  EXPECT_TRUE(window->banner().isVisible());
  type("raw-layout", "8x6,uint8");
  settle();
  EXPECT_FALSE(window->banner().isVisible());
  EXPECT_EQ(workspace->scan().facts().views->value, 5);
  EXPECT_EQ(text_of("pixel badge"), "needed");
}

TEST_F(Window, ARecipeTheLayoutAndRecentScansOutliveTheWindow) {
  open_bead_scan();
  click("filter section");
  choose("window", "Cosine");
  type("axis-offset", "0.75");
  const Options options = workspace->scan().options();
  answer_file_dialog(path("mine"));
  press(QKeySequence("Ctrl+S"));
  settle();
  drop({path("mine.toml")});
  press(Qt::Key_F9);
  EXPECT_FALSE(child("Inspector").isVisible());

  restart();
  auto& recent = child<QListWidget>("recent");
  ASSERT_EQ(recent.count(), 2);
  QTest::mouseClick(recent.viewport(), Qt::LeftButton, {},
                    recent.visualItemRect(recent.item(0)).center());
  settle();
  EXPECT_TRUE(workspace->scan().options() == options);
  EXPECT_TRUE(child("window").isVisible());
  EXPECT_FALSE(child("Inspector").isVisible());
}

TEST_F(Window, ShowsViewsAndSinogramsAndFlagsAMissingFile) {
  write_bead_scan(std_path(path("bead")));
  ASSERT_TRUE(QFile::remove(path("bead/view_0040.tif")));
  drop({path("bead")});
  press(QKeySequence("Ctrl+1"));
  settle();
  ImageView& view = window->page<ProjectionsPage>().view();
  const auto shown = [&view] { return view.model().data().voxels(); };
  EXPECT_EQ(shown().at(0, 0, 0), 60'000);

  click("next flag");
  settle();
  EXPECT_TRUE(text_of("projection caption").find("view_0041.tif · 1 missing") != std::string::npos)
      << text_of("projection caption");

  // The middle ray crosses 180 mm of water, and misses the bead.
  choose("picture values", "Corrected");
  settle();
  EXPECT_NEAR(shown().at(32, 32, 0), 3.6, 0.01);
  EXPECT_GT(colour_on(view, view.rect().center() + QPoint(9, -9)).lightness(), 150);
  choose("picture kind", "Sinogram");
  settle();
  EXPECT_EQ(shown().grid.size, (Index3{64, 89, 1}));
  EXPECT_NEAR(shown().at(32, 70, 0), 3.6, 0.01);

  choose("picture kind", "Projection");
  click("play");
  EXPECT_TRUE(
      wait_until([this] { return child("picture position").property("value").toInt() > 2; }));
}

}  // namespace
}  // namespace feldspar::testing
