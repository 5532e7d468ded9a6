#include <QClipboard>
#include <QMessageBox>
#include <QProcess>

#include "recon/catalogue/option_table.h"
#include "recon/io/volumes/volume_reader.h"
#include "tests/ui/support/pixels.h"
#include "tests/ui/support/waiting.h"
#include "tests/ui/window/window_fixture.h"
#include "ui/pages/banner.h"
#include "ui/pages/volume/volume_page.h"
#include "ui/viewer/scene/opengl_probe.h"
#include "ui/viewer/scene/scene_view.h"
#include "ui/viewer/slices/slice_view.h"
#include "ui/viewer/volume_viewer.h"

namespace feldspar::testing {
namespace {

/// Where the bead lies on a view, in mm to the right and up, with the ball's own picture as the
/// ruler. Lettering is never as light as the bead nor, taken together, as large as the ball.
QPointF bead_on(QWidget& view) {
  int ball_pixels = 0;
  const auto ball = centre_of_pixels(view, [&](QRgb pixel) {
    const bool inside = qIsGray(pixel) && qGray(pixel) > 64;
    ball_pixels += inside ? 1 : 0;
    return inside;
  });
  const auto bead = centre_of_pixels(view, [](QRgb pixel) { return qGray(pixel) > 250; });
  if (!ball || !bead) return {NAN, NAN};
  const QPointF offset = *bead - QRectF(view.rect()).center();
  return ball_radius_mm / std::sqrt(ball_pixels / pi) * QPointF(offset.x(), -offset.y());
}

void expect_at(QPointF seen, double right_mm, double up_mm, double tolerance_mm) {
  EXPECT_NEAR(seen.x(), right_mm, tolerance_mm);
  EXPECT_NEAR(seen.y(), up_mm, tolerance_mm);
}

TEST_F(Window, TheBeadOfAScanIsAtItsPlaceInAllFourViews) {
  open_bead_scan();
  click("reconstruct");
  settle();
  EXPECT_NEAR(mean_in_ball(current_volume(), {-20, 0, 0}, 30), water_attenuation, 1e-4);
  EXPECT_NEAR(mean_in_ball(current_volume(), bead_mm, 6), bead_attenuation, 1e-3);

  // A maximum through the whole volume shows the ball's full outline and the bead in every view.
  VolumeViewer& viewer = window->page<VolumePage>().viewer();
  ASSERT_TRUE(viewer.isVisible());
  viewer.model().set_window({0, 0.04});
  viewer.model().set_sampling({.slab = SlabMode::maximum, .thickness_mm = 260});
  viewer.model().show_crosshair(false);
  choose("render-mode", "Maximum (MIP)");
  settle();
  expect_at(bead_on(viewer.slice_view(SliceKind::axial)), bead_mm.x, bead_mm.y, 3);
  expect_at(bead_on(viewer.slice_view(SliceKind::coronal)), bead_mm.x, bead_mm.z, 3);
  expect_at(bead_on(viewer.slice_view(SliceKind::sagittal)), bead_mm.y, bead_mm.z, 3);
  ASSERT_TRUE(opengl_support().usable) << qPrintable(opengl_support().problem);
  click("look-front");
  settle();
  expect_at(bead_on(viewer.view_3d()), bead_mm.x, bead_mm.z, 5);
}

TEST_F(Window, ADraggedBoxBecomesTheRegionToReconstruct) {
  open_bead_scan();
  click("choose region");
  settle();
  SliceView& axial = window->page<VolumePage>().viewer().slice_view(SliceKind::axial);
  drag_mouse(axial, axial.to_view({25, 50, 0}), axial.to_view({75, 0, 0}));
  click("accept region");
  settle();
  EXPECT_EQ(workspace->results().rowCount(), 0);
  press(QKeySequence("Ctrl+R"));
  settle();
  const Bounds bounds = bounds_of(current_volume().grid());
  expect_at({bounds.low.x, bounds.low.y}, 25, 0, 0.1);
  expect_at({bounds.high.x, bounds.high.y}, 75, 50, 0.1);
  EXPECT_NEAR(mean_in_ball(current_volume(), bead_mm, 6), bead_attenuation, 1e-3);

  click("whole field");
  click("reconstruct");
  settle();
  EXPECT_EQ(current_volume().grid().size[0], 64);
  click("remove result");
  EXPECT_EQ(bounds_of(current_volume().grid()), bounds);
  EXPECT_EQ(window->page<VolumePage>().viewer().model().bounds(), bounds);
}

TEST_F(Window, CancelStopsARunAndKeepsTheEarlierResult) {
  open_bead_scan();
  click("reconstruct");
  settle();
  const float* earlier = current_volume().voxels().data();
  const auto source = slow_down();
  click("reconstruct");
  ASSERT_TRUE(wait_until([&] { return source->reads > 0; }));
  click("cancel");
  settle();
  EXPECT_EQ(text_of("status"), "Cancelled");
  EXPECT_FALSE(window->banner().isVisible());
  EXPECT_EQ(workspace->results().rowCount(), 1);
  EXPECT_EQ(window->page<VolumePage>().viewer().model().data().voxels().values, earlier);
}

TEST_F(Window, ClosingDuringARunAsksFirstAndLeavesNoFile) {
  open_bead_scan();
  const auto source = slow_down();
  QDir().mkpath(path("out"));
  answer_file_dialog(path("out/volume.mha"));
  press(QKeySequence("Ctrl+Shift+R"));
  ASSERT_TRUE(wait_until([&] { return source->reads > 0; }));
  for (const auto answer : {QMessageBox::No, QMessageBox::Yes}) {
    EXPECT_TRUE(window->isVisible());
    answer_question(answer);
    press(QKeySequence("Ctrl+Q"));
  }
  EXPECT_FALSE(window->isVisible());
  window.reset();
  workspace.reset();
  EXPECT_TRUE(std::filesystem::is_empty(std_path(path("out"))));
}

TEST_F(Window, AnExportOpensAgainWithItsValues) {
  open_bead_scan();
  click("reconstruct");
  settle();
  const Result made = *workspace->results().current();
  on_dialog([this](QWidget& dialog) {
    type("export file", path("bead 8.nrrd"));
    choose("export type", "8-bit");
    type("range low", "0,04");
    type("range high", "0.01");
    QTest::keyClick(&dialog, Qt::Key_Return);
    EXPECT_TRUE(dialog.isVisible()) << "a range that runs backward is refused";
    type("range low", "-0,01");
    type("range high", "0.04");
    QTest::keyClick(&dialog, Qt::Key_Return);
  });
  click("export");
  settle();

  restart();
  drop({path("bead 8.nrrd")});
  ASSERT_EQ(workspace->results().rowCount(), 1);
  EXPECT_EQ(current_volume().grid().size, made.volume.resident()->grid().size);
  EXPECT_NEAR(current_volume().at(20, 30, 25), made.volume.resident()->at(20, 30, 25), 0.05 / 255);
  EXPECT_NEAR(mean_in_ball(current_volume(), bead_mm, 6), 0.04, 1e-6) << "clipped to the range";
}

TEST_F(Window, TheCopiedCommandLineMakesTheSameVolume) {
  const auto folder = std_path(path("bead"));
  write_bead_images(folder, test_circle());
  Options options = options_of(test_circle());
  options = with_options(options, {{"window", "hann"}});
  save_recipe(folder / folder_recipe_name, {.scan = folder, .options = options});
  answer_file_dialog(path("bead"));
  click("open folder");
  settle();
  choose("window", "Ram-Lak");
  type("axis-offset", "-0.5");
  click("reconstruct");
  settle();
  press(QKeySequence("Ctrl+Shift+C"));

  const QString programs = QApplication::applicationDirPath() + "/../bin/";
  const QString line = QApplication::clipboard()->text();
  ASSERT_EQ(QProcess::execute("sh", {"-c", "\"$0\"" + line, programs}), 0) << qPrintable(line);
  EXPECT_LT(largest_difference(read_volume(std_path(path("bead.mha"))), current_volume()), 1e-6);
}

TEST_F(Window, TheQueueGoesOnPastAFailureAndEachScanKeepsItsGeometry) {
  open_bead_scan();
  choose("window", "Hann");
  CircularScan nearer = test_circle();
  nearer.source_to_axis_mm = 800;
  write_bead_scan(std_path(path("nearer")), nearer);
  write_bead_images(std_path(path("bare")), test_circle(16, 12));
  drop({path("bead"), path("bare"), path("nearer")});
  choose("queue template", "As the open scan");
  click("start queue");
  settle();

  const auto& items = workspace->queue().rows();
  ASSERT_EQ(items.size(), 3);
  EXPECT_EQ(items[1].state, QueueItem::State::failed);
  EXPECT_TRUE(items[1].detail.contains("Source to axis")) << qPrintable(items[1].detail);
  // Neither scan states its arc.
  EXPECT_TRUE(window->banner().notice().message.endsWith("2 done (2 with warnings), 1 failed."));
  for (const QueueItem& item : {items[0], items[2]}) {
    ASSERT_EQ(item.state, QueueItem::State::done) << qPrintable(item.detail);
    EXPECT_EQ(
        option_text(load_recipe(recipe_path_for(item.output)).options, *find_option("window")),
        "hann");
    const Vec3 bead = centroid_in_ball(read_volume(item.output), bead_mm, 22, water_attenuation);
    EXPECT_LT(length(bead - bead_mm), 0.5);
  }
}

}  // namespace
}  // namespace feldspar::testing
