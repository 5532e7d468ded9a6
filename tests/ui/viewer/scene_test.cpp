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

  /// How far what `matches` is from where a 30 degree camera that just fits the cube sees a point.
  double scene_miss_px(const std::function<bool(QRgb)>& matches, Vec3 right_up_front) {
    const auto [right, up, front] = right_up_front;
    const double distance_mm = 1.9 * std::sqrt(3) * side_mm;
    const double focal_px = 0.5 * std::min(scene.width(), scene.height()) / std::tan(radians(15));
    const QPointF expected =
        QRectF(scene.rect()).center() + focal_px / (distance_mm - front) * QPointF(right, -up);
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
  choose("render-mode", "Isosurface");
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
    const ReducedVolume volume{
        .grid = grid, .range = {0, 1}, .levels = std::vector<std::uint16_t>(grid.voxels(), 65'535)};
    return Shot{.volume = std::make_shared<ReducedVolume>(volume),
                .style = {.mode = RenderMode::maximum},
                .window = {0, 1},
                .columns = 32,
                .rows = 32};
  };
  SceneRenderer renderer;
  EXPECT_THROW(renderer.render(shot_of({100'000, 2, 2})), GpuOutOfMemory);
  EXPECT_EQ(renderer.render(shot_of({8, 8, 8})).size(), QSize(32, 32));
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
