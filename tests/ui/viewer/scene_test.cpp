#include <QFileInfo>
#include <QProcess>
#include <QTemporaryDir>

#include "recon/base/gpu_errors.h"
#include "tests/ui/viewer/viewer_fixture.h"
#include "ui/viewer/histogram_editors.h"
#include "ui/viewer/scene/opengl_probe.h"
#include "ui/viewer/scene/scene_renderer.h"
#include "ui/viewer/scene/scene_view.h"

namespace feldspar {
namespace {

class Scene : public Viewer {
 protected:
  void SetUp() override {
    if (!opengl_support().usable) GTEST_SKIP() << opengl_support().problem.toStdString();
    Viewer::SetUp();
  }

  /// How far what `matches` is from a point, in a view of 50 mm about the origin.
  double scene_miss_px(const std::function<bool(QRgb)>& matches, Vec3 right_up_front) {
    model.set_camera({.axes = model.view().camera.axes, .field_mm = 50});
    settle();
    const QPointF expected =
        QRectF(scene.rect()).center() + std::min(scene.width(), scene.height()) / 50.0 *
                                            QPointF(right_up_front.x, -right_up_front.y);
    const std::optional<QPointF> seen = centre_of_pixels(scene, matches);
    return seen ? QLineF(*seen, expected).length() : 1e9;
  }

  /// Finds the bead with keys and a click, and then looks for it in all four views.
  void expect_bead_everywhere(Frame frame, Vec3 place_in_frame, const Grid& grid = cube()) {
    show_slices(bead_at(place_in_frame, grid), frame);
    QTest::keyClick(&axial, Qt::Key_PageUp);
    for (int n = 0; n < 3; ++n) QTest::keyClick(&axial, Qt::Key_Up);
    QTest::mouseClick(&axial, Qt::LeftButton, {}, expected_place(axial, 10.5, 5.5).toPoint());
    EXPECT_LT(length(model.crosshair() - place_in_frame), 0.2);
    EXPECT_TRUE(axial.readout().startsWith("0.1 1/mm")) << axial.readout().toStdString();
    model.show_crosshair(false);
    choose("render-mode", "Maximum (MIP)");

    EXPECT_LT(miss_px(axial, bead_place.x, bead_place.y), 1);
    EXPECT_LT(miss_px(coronal, bead_place.x, bead_place.z), 1);
    EXPECT_LT(miss_px(sagittal, bead_place.y, bead_place.z), 1);
    const auto bright = [](QRgb pixel) { return qGray(pixel) > 245; };
    click("look-top");
    EXPECT_LT(scene_miss_px(bright, {bead_place.x, bead_place.y, bead_place.z}), 2);
    click("look-front");
    EXPECT_LT(scene_miss_px(bright, {bead_place.x, bead_place.z, -bead_place.y}), 2);
    click("look-side");
    EXPECT_LT(scene_miss_px(bright, {bead_place.y, bead_place.z, bead_place.x}), 2);
  }

  SceneView& scene = viewer.view_3d();
};

TEST_F(Scene, ABeadIsAtItsPlaceInAllFourViews) {
  expect_bead_everywhere(Frame::axis_z, bead_place);
  axial.show_pointer(std::nullopt);
  model.show_crosshair(true);
  EXPECT_TRUE(axial.readout().endsWith("voxel 34, 29, 37\nx 10.5  y 5.5  z 13.5 mm"));
}

TEST_F(Scene, ABeadIsAtItsPlaceInAllFourViewsInRtksFrame) {
  expect_bead_everywhere(Frame::axis_y, {10.5, 13.5, -5.5});
}

TEST_F(Scene, ABeadIsNotMirroredByAGridThatRunsBackward) {
  Grid grid = cube();
  grid.axes[1].y = -1;
  grid.origin.y *= -1;
  expect_bead_everywhere(Frame::axis_z, bead_place, grid);
}

TEST_F(Scene, AnIsosurfaceIsShownClippedAndSaved) {
  show_slices(bead_at(bead_place));
  model.show_crosshair(false);
  choose("render-mode", "Solid");
  type("iso-value", "0.06");
  click("look-front");
  const auto ivory = [](QRgb pixel) {
    return qRed(pixel) > 70 && qRed(pixel) > 1.1 * qBlue(pixel) &&
           qGreen(pixel) > 0.85 * qRed(pixel) && qGreen(pixel) < qRed(pixel);
  };
  EXPECT_LT(scene_miss_px(ivory, {bead_place.x, bead_place.z, -bead_place.y}), 3);

  const QTemporaryDir folder;
  viewer.save_isosurface(folder.filePath("bead.stl"));
  settle();
  EXPECT_GT(QFileInfo(folder.filePath("bead.stl")).size(), 84 + 50 * 100);

  click("clip");
  type("clip-x-high", "2");
  EXPECT_GT(scene_miss_px(ivory, {bead_place.x, bead_place.z, -bead_place.y}), 50);
  drag_mouse(axial, expected_place(axial, 2, 18), expected_place(axial, 20, 18));
  settle();
  EXPECT_LT(scene_miss_px(ivory, {bead_place.x, bead_place.z, -bead_place.y}), 3);
}

TEST_F(Scene, PresetsAndTheTransferEditorChangeWhatIsSeen) {
  viewer.set_volume(bead_at(bead_place), Frame::axis_z);
  model.show_crosshair(false);
  settle();
  const auto middle = [&] { return colour_on(scene, scene.rect().center()).lightness(); };
  choose("render-mode", "Translucent");
  choose("preset", "Dense parts");
  const int background = middle();
  EXPECT_LT(background, 40);

  auto& editor = dynamic_cast<TransferEditor&>(child("transfer-editor"));
  const std::size_t points = model.scene().transfer.size();
  drag_mouse(editor, editor.place_of(0.015, 0.1), editor.place_of(0.015, 0.8));
  settle();
  EXPECT_EQ(model.scene().transfer.size(), points + 1);
  EXPECT_FALSE(model.preset());
  EXPECT_GT(middle(), background + 25);
  QTest::keyClick(&editor, Qt::Key_Delete);
  settle();
  EXPECT_NEAR(middle(), background, 2);
}

TEST_F(Scene, ATextureThatTheDriverRefusesIsAnErrorAndTheNextIsDrawn) {
  const auto shot_of = [](Index3 size) {
    const Grid grid = centred_grid(size, {1, 1, 1});
    const auto volume = volume_from(grid, [](Vec3) { return 1; });
    return Shot{.volume = std::make_shared<ReducedVolume>(reduced(voxels_of(*volume), {}, 1)),
                .style = {.mode = RenderMode::maximum},
                .window = {0, 1},
                .camera = {.field_mm = 10},
                .columns = 32,
                .rows = 32};
  };
  SceneRenderer renderer;
  EXPECT_THROW(renderer.render(shot_of({100'000, 2, 2})), GpuOutOfMemory);
  EXPECT_EQ(renderer.render(shot_of({8, 8, 8})).size(), QSize(32, 32));
}

/// A uniform block with a scan's soft edges, at an angle to the voxels.
std::shared_ptr<Volume> uniform_block() {
  const Rotation lean = Rotation::by_angles({7, -11, 24});
  return volume_from(centred_grid({96, 96, 96}, {0.5, 0.5, 0.5}), [&](Vec3 p) {
    const Vec3 q = lean(p);
    const double outside_mm = std::max({std::abs(q.x), std::abs(q.y), std::abs(q.z)}) - 12;
    return 0.01 * std::erfc(outside_mm / 0.6);
  });
}

/// The least and greatest lightness in a square about the picture's middle.
std::pair<int, int> lightness_around(const QImage& image, int reach_px) {
  std::vector<int> seen;
  for (int y = -reach_px; y <= reach_px; ++y) {
    for (int x = -reach_px; x <= reach_px; ++x)
      seen.push_back(qGray(image.pixel(image.rect().center() + QPoint(x, y))));
  }
  return {std::ranges::min(seen), std::ranges::max(seen)};
}

TEST_F(Scene, AtFirstThePartIsSolidAtFullResolutionAndFillsTheView) {
  viewer.set_volume(uniform_block(), Frame::axis_z);
  settle();
  EXPECT_EQ(scene.picture().reduction(), 1);
  const QImage& image = scene.picture().image();
  QRect seen;
  for (int y = 0; y < image.height(); ++y) {
    for (int x = 0; x < image.width(); ++x) {
      if (qAlpha(image.pixel(x, y)) == 255) seen |= QRect(x, y, 1, 1);
    }
  }
  EXPECT_GT(std::max(1.0 * seen.width() / image.width(), 1.0 * seen.height() / image.height()),
            0.8);
  EXPECT_TRUE(image.rect().adjusted(2, 2, -2, -2).contains(seen));
}

TEST_F(Scene, AUniformSolidHasNoSpeckOnAFaceAndNoTextureOnACut) {
  viewer.set_volume(uniform_block(), Frame::axis_z);
  model.set_window({0, 0.04});
  model.show_crosshair(false);
  settle();
  model.set_camera(
      {.axes = Rotation::by_angles({7, -11, 24}).inverse()(PlaneAxes{}), .field_mm = 30});
  settle();
  const int reach_px = std::min(scene.width(), scene.height()) / 3;
  const auto [darkest, lightest] = lightness_around(scene.picture().image(), reach_px);
  EXPECT_GT(darkest, 150);
  EXPECT_LE(lightest - darkest, 4);

  for (const char* mode : {"Solid", "Translucent"}) {
    choose("render-mode", mode);
    choose("cut", "At any angle");
    type("cut-lean", "60");
    const int grey = colour_on(axial, axial.rect().center()).lightness();
    ASSERT_NEAR(grey, 128, 1);
    const auto [low, high] = lightness_around(scene.picture().image(), reach_px / 2);
    EXPECT_EQ(low, high) << mode;
    EXPECT_NEAR(low, grey, 1) << mode;
  }
}

TEST_F(Scene, AHollowIsDarkerThanTheFaceAroundIt) {
  viewer.set_volume(
      volume_from(cube(),
                  [](Vec3 p) {
                    const bool in_hole = std::hypot(p.x, p.y) < 3 && p.z > 0;
                    return std::max({std::abs(p.x), std::abs(p.y), std::abs(p.z)}) < 16 && !in_hole
                               ? 1
                               : 0;
                  }),
      Frame::axis_z);
  settle();
  click("look-top");
  const auto floor = [this] { return lightness_around(scene.picture().image(), 1).first; };
  const int shadowed = floor();
  click("occlusion");
  EXPECT_LT(shadowed, 0.7 * floor());
}

TEST_F(Scene, SlicePlanesShowTheSlicesGreysWhereTheyAre) {
  viewer.set_volume(bead_at(bead_place), Frame::axis_z);
  model.set_window({0, 0.08});
  model.set_crosshair(bead_place);
  model.show_crosshair(false);
  type("iso-value", "0.2");
  click("slices-in-3d");
  click("look-front");
  EXPECT_LT(scene_miss_px(is_white, {bead_place.x, bead_place.z, 0}), 2);
}

TEST_F(Scene, DraggingTurnsTheCamera) {
  show_slices(bead_at(bead_place));
  model.show_crosshair(false);
  choose("render-mode", "Maximum (MIP)");
  click("look-front");
  const auto bright = [](QRgb pixel) { return qGray(pixel) > 245; };
  ASSERT_GT(centre_of_pixels(scene, bright).value().x(), scene.width() / 2 + 20);
  drag_mouse(scene, {10, 100}, {10.0 + std::min(scene.width(), scene.height()), 100});
  settle();
  EXPECT_LT(centre_of_pixels(scene, bright).value().x(), scene.width() / 2 - 20);
}

// The driver is chosen once a process, so this test starts itself again with a worse one.
TEST_F(Viewer, WithoutOpenGl32SlicesWorkAndThe3DPaneSaysWhy) {
  if (qEnvironmentVariableIsSet("FELDSPAR_EXPECT_PROBLEM")) {
    viewer.set_volume(bead_at(bead_place), Frame::axis_z);
    model.set_window({0, 0.08});
    model.set_crosshair(bead_place);
    settle();
    EXPECT_LT(miss_px(coronal, bead_place.x, bead_place.z), 1);
    const QString message = viewer.view_3d().message();
    EXPECT_TRUE(message.contains("needs OpenGL 3.2")) << message.toStdString();
    EXPECT_TRUE(message.contains(qEnvironmentVariable("FELDSPAR_EXPECT_PROBLEM")));
    return;
  }
  const std::array<std::array<QString, 3>, 2> drivers{
      {{"QT_XCB_GL_INTEGRATION", "none", "no OpenGL"},
       {"MESA_GL_VERSION_OVERRIDE", "2.1", opengl_support().usable ? "only 2.1" : "OpenGL"}}};
  for (const auto& [variable, value, problem] : drivers) {
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    environment.insert(variable, value);
    environment.insert("FELDSPAR_EXPECT_PROBLEM", problem);
    QProcess process;
    process.setProcessEnvironment(environment);
    process.start(QCoreApplication::applicationFilePath(),
                  {"--gtest_filter=Viewer.WithoutOpenGl*"});
    ASSERT_TRUE(process.waitForFinished(120'000));
    const QByteArray output = process.readAllStandardOutput();
    EXPECT_TRUE(output.contains("[  PASSED  ] 1 test")) << output.toStdString();
    EXPECT_EQ(process.exitStatus(), QProcess::NormalExit);
  }
}

}  // namespace
}  // namespace feldspar
