#include <QAction>
#include <QApplication>
#include <QMenu>
#include <QSignalSpy>
#include <QTemporaryDir>

#include "tests/ui/viewer/viewer_fixture.h"
#include "ui/kit/plot_widget.h"
#include "ui/kit/qt_text.h"
#include "ui/viewer/histogram_editors.h"
#include "ui/viewer/slices/image_view.h"

namespace feldspar {
namespace {

void turn_wheel(QWidget& widget, QPointF at, int notches, Qt::KeyboardModifiers keys = {}) {
  QWheelEvent event(at, widget.mapToGlobal(at), {}, {0, 120 * notches}, {}, keys, Qt::NoScrollPhase,
                    false);
  QCoreApplication::sendEvent(&widget, &event);
}

TEST_F(Viewer, WheelKeysAndSliderStepThroughSlices) {
  show_slices(bead_at(bead_place));
  EXPECT_EQ(model.crosshair(), (Vec3{0.5, 0.5, 0.5}));
  turn_wheel(axial, {50, 50}, 3);
  QTest::keyClick(&coronal, Qt::Key_PageDown);
  QTest::keyClick(&child("sagittal-slider"), Qt::Key_End);
  QTest::keyClick(&sagittal, Qt::Key_Up);
  EXPECT_EQ(model.crosshair(), (Vec3{23.5, -9.5, 3.5}));
  QTest::keyClick(&axial, Qt::Key_Home);
  EXPECT_EQ(model.crosshair(), (Vec3{0.5, 0.5, 0.5}));
}

TEST_F(Viewer, ZoomHoldsThePointUnderThePointerAndPanFollowsIt) {
  show_slices(bead_at(bead_place));
  model.set_crosshair(bead_place);
  const QPointF at = expected_place(axial, bead_place.x, bead_place.y);
  turn_wheel(axial, at, 3, Qt::ControlModifier);
  drag_mouse(axial, {100, 100}, {60, 130}, Qt::MiddleButton);
  model.show_crosshair(false);
  settle();
  EXPECT_NEAR(axial.viewport().zoom, 1.95, 0.01);
  EXPECT_LT(QLineF(*centre_of_pixels(axial, is_white), at + QPointF(-40, 30)).length(), 1);
  QTest::keyClick(&axial, Qt::Key_F);
  settle();
  EXPECT_LT(miss_px(axial, bead_place.x, bead_place.y), 1);
}

TEST_F(Viewer, WindowAndColoursFollowThePanelAndTheMouse) {
  show_slices(bead_at(bead_place));
  const QPointF in_ball = expected_place(axial, -8, -8);
  type("window", "0.04");
  type("level", "0.01");
  EXPECT_EQ(colour_on(axial, in_ball), QColor(191, 191, 191));
  choose("colour-map", "Inverted grey");
  EXPECT_EQ(colour_on(axial, in_ball), QColor(64, 64, 64));

  drag_mouse(axial, {50, 50}, {200, 50}, Qt::RightButton);
  EXPECT_NEAR(model.window().width(), 0.08, 1e-9);
  auto& editor = dynamic_cast<WindowEditor&>(child("window-editor"));
  drag_mouse(editor, {editor.x_of(0.05), 30}, {editor.x_of(0.09), 30});
  EXPECT_NEAR(model.window().high, 0.09, 0.001);
  click("automatic-window");
  EXPECT_EQ(model.window(), model.histogram().window);
}

TEST_F(Viewer, ASlabShowsABeadThatTheSliceMisses) {
  show_slices(bead_at(bead_place));
  EXPECT_FALSE(centre_of_pixels(axial, is_white));
  choose("slab", "Maximum (MIP)");
  type("thickness", "31");
  EXPECT_LT(miss_px(axial, bead_place.x, bead_place.y), 1.5);
  choose("slab", "Mean");
  // Six of the 31 slices are in the bead.
  const double mean = (6 * bead + 25 * ball) / 31;
  EXPECT_NEAR(colour_on(axial, expected_place(axial, bead_place.x, bead_place.y)).red(),
              255 * mean / 0.08, 2);
}

TEST_F(Viewer, DraggingACrosshairHandleCutsAnObliquePlaneThroughTheBead) {
  show_slices(bead_at({12.5, 9.5, 0.5}));
  EXPECT_FALSE(centre_of_pixels(coronal, is_white));
  const QPointF centre = expected_place(axial, 0.5, 0.5);
  const double arm_px = 0.36 * std::min(axial.width(), axial.height());
  drag_mouse(axial, centre + QPointF(arm_px, 0), centre + arm_px * QPointF(0.8, -0.6));
  model.show_crosshair(false);
  settle();
  // The bead is 15 mm from the crosshair, which is 0.7 mm from the middle along the turned plane.
  EXPECT_LT(miss_px(coronal, 15.7, 0.5), 1.5);
  child<QAction>("view-straighten").trigger();
  settle();
  EXPECT_FALSE(centre_of_pixels(coronal, is_white));
}

TEST_F(Viewer, OnlyFilledBoxesOfARunningVolumeAppear) {
  model.set_scene({.mode = RenderMode::off});
  viewer.begin_volume(bead_at(bead_place), Frame::axis_z);
  viewer.box_filled({{0, 0, 0}, {48, 48, 24}});
  model.set_window({0, 0.08});
  model.set_crosshair(bead_place);
  settle();
  EXPECT_EQ(colour_on(coronal, expected_place(coronal, -8, -8)), QColor(64, 64, 64));
  EXPECT_FALSE(centre_of_pixels(coronal, is_white));
  viewer.box_filled({{0, 0, 24}, {48, 48, 24}});
  settle();
  EXPECT_LT(miss_px(coronal, bead_place.x, bead_place.z), 1);
}

TEST_F(Viewer, ARegionIsDrawnOnOneSliceAndResizedOnAnother) {
  show_slices(bead_at(bead_place), Frame::axis_y);
  const QSignalSpy changes(&viewer, &VolumeViewer::region_changed);
  viewer.edit_region(model.bounds());
  drag_mouse(axial, expected_place(axial, -10, 15), expected_place(axial, 5, -4));
  drag_mouse(coronal, expected_place(coronal, -3, 24), expected_place(coronal, -3, 8));
  const auto region = changes.last().first().value<Bounds>();
  // In RTK's frame the axial slice has -z upward, and the coronal one +y.
  EXPECT_LT(length(region.low - Vec3{-10, -24, -15}), 0.25);
  EXPECT_LT(length(region.high - Vec3{5, 8, 4}), 0.25);
}

TEST_F(Viewer, AnotherResultOfTheSameFieldKeepsThePlace) {
  show_slices(bead_at(bead_place));
  model.set_crosshair(bead_place);
  viewer.set_volume(bead_at({}), Frame::axis_z);
  EXPECT_EQ(model.crosshair(), bead_place);
  viewer.set_volume(bead_at({}, centred_grid({9, 9, 9}, {1, 1, 1})), Frame::axis_z);
  EXPECT_EQ(model.crosshair(), Vec3{});
}

TEST_F(Viewer, APictureOfAnySizeIsCleanAndAFailureIsReported) {
  show_slices(bead_at(bead_place));
  const int width = axial.width();
  QTest::mouseDClick(&axial, Qt::LeftButton);
  settle();
  EXPECT_GT(axial.width(), 1.9 * width);
  EXPECT_FALSE(coronal.isVisible());

  const QTemporaryDir folder;
  const QSignalSpy failures(&viewer, &VolumeViewer::failed);
  viewer.save_picture({.file = std_path(folder.filePath("Prüfung.png")),
                       .motif = Motif::axial,
                       .size = {2400, 1200}});
  settle();
  const QImage picture(folder.filePath("Prüfung.png"));
  ASSERT_EQ(picture.size(), QSize(2400, 1200));
  // The ball is 44 of the picture's 48 mm high, with no crosshair over it and no seam between
  // tiles.
  int grey = 0;
  for (int x = 0; x < picture.width(); ++x)
    grey += picture.pixel(x, 600) == qRgb(64, 64, 64) ? 1 : 0;
  EXPECT_NEAR(grey, 43 * 25, 3);
  viewer.save_picture({.file = std_path(folder.filePath("Prüfung.png/inside.png"))});
  settle();
  EXPECT_EQ(failures.count(), 1);
}

TEST_F(Viewer, TheSlicesZoomTogetherAboutTheCrosshair) {
  show_slices(bead_at(bead_place));
  model.set_crosshair(bead_place);
  const QPointF before = coronal.to_view(bead_place);
  QTest::keyClick(&axial, Qt::Key_Plus);
  EXPECT_EQ(sagittal.viewport().zoom, 1.25);
  EXPECT_LT(QLineF(coronal.to_view(bead_place), before).length(), 1e-6);
  QTest::keyClick(&coronal, Qt::Key_F);
  EXPECT_EQ(axial.viewport(), Viewport{});
}

TEST_F(Viewer, ARightClickGivesAMenuAndARightDragDoesNot) {
  show_slices(bead_at(bead_place));
  drag_mouse(axial, {100, 100}, {140, 100}, Qt::RightButton);
  EXPECT_EQ(QApplication::activePopupWidget(), nullptr);
  const ValueRange dragged = model.window();
  QTest::mouseClick(&coronal, Qt::RightButton);
  const auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
  ASSERT_NE(menu, nullptr);
  EXPECT_EQ(model.window(), dragged);
  for (QAction* action : menu->actions()) {
    if (action->text() == "Cut the 3D View Here") action->trigger();
  }
  EXPECT_EQ(model.scene().cut, Cut::coronal);
  QApplication::activePopupWidget()->close();
}

TEST_F(Viewer, LabelsOnAnotherGridTintTheirPlace) {
  show_slices(bead_at(bead_place));
  model.show_crosshair(false);
  model.set_labels(volume_from(centred_grid({20, 20, 20}, {2, 2, 2}), [](Vec3 p) {
    return std::abs(p.x + 10) < 4 && std::abs(p.y - 6) < 4 ? 1 : 0;
  }));
  settle();
  const auto tinted = [](QRgb pixel) { return qRed(pixel) > qBlue(pixel) + 60; };
  EXPECT_LT(
      QLineF(centre_of_pixels(axial, tinted).value_or(QPointF()), expected_place(axial, -10, 6))
          .length(),
      1);
}

TEST(ImageView, ShowsRowZeroAtTheTopAndReadsOutPixels) {
  ImageView view;
  view.resize(412, 212);
  view.show();
  Image image{.columns = 40, .rows = 10, .pixels = std::vector<float>(400, 100)};
  image.pixels[2 * 40 + 30] = 5000;
  view.set_image(image, {.unit = "counts", .pixel_mm = {0.1, 0.2}});
  ASSERT_TRUE(QTest::qWaitFor([&] { return view.isVisible() && !view.busy(); }, 60'000));
  const QPoint at(6 + 305, 6 + 50);
  EXPECT_GT(colour_on(view, at).red(), 200);
  QTest::mouseClick(&view.view(), Qt::LeftButton, {}, at);
  EXPECT_EQ(view.view().readout().toStdString(), "5000 counts\ncolumn 30  row 2");
}

TEST(PlotWidget, DrawsAPointWhereAClickFindsIt) {
  PlotWidget plot;
  plot.resize(400, 200);
  plot.set_series({{.points = {{0, 1}, {100, 3}}},
                   {.points = {{75, 1.5}}, .tone = Tone::error, .style = PlotSeries::Style::dots}});
  const QSignalSpy clicks(&plot, &PlotWidget::clicked);
  const QRgb red = tone_colour(Tone::error).rgb();
  const auto dot = centre_of_pixels(plot, [&](QRgb pixel) { return pixel == red; });
  QTest::mouseClick(&plot, Qt::LeftButton, {}, dot.value().toPoint());
  EXPECT_NEAR(clicks.last().first().toDouble(), 75, 0.5);
}

}  // namespace
}  // namespace feldspar
