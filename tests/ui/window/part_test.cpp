#include "recon/io/volumes/volume_reader.h"
#include "tests/ui/support/pixels.h"
#include "tests/ui/window/window_fixture.h"
#include "ui/pages/measure/measure_panel.h"
#include "ui/pages/measure/measurements_model.h"
#include "ui/pages/part/part_panel.h"
#include "ui/pages/volume/volume_page.h"
#include "ui/viewer/slices/slice_view.h"
#include "ui/viewer/volume_viewer.h"

namespace feldspar::testing {
namespace {

class Part : public Window {
 protected:
  void SetUp() override {
    Window::SetUp();
    open_bead_scan();
    click("reconstruct");
    settle();
    window->show_tab(window->findChild<PartPanel*>());
  }

  ViewerModel& model() const { return window->page<VolumePage>().viewer().model(); }
  SliceView& view(SliceKind kind) const {
    return window->page<VolumePage>().viewer().slice_view(kind);
  }

  void click_on(SliceKind kind, Vec3 point) {
    model().set_crosshair(point);
    QTest::mouseClick(&view(kind), Qt::LeftButton, {}, view(kind).to_view(point).toPoint());
  }

  /// Where the bead is after a turn about x by 30 degrees, and then about z by 90.
  static Vec3 turned_bead() {
    const double cosine = std::sqrt(0.75);
    return {-(cosine * bead_mm.y - 0.5 * bead_mm.z), bead_mm.x,
            0.5 * bead_mm.y + cosine * bead_mm.z};
  }

  void turn() {
    type("about-x", "30");
    type("about-z", "90");
    settle();
  }

  static double miss_mm(const Volume& volume, Vec3 bead) {
    return length(centroid_in_ball(volume, bead, 22, water_attenuation) - bead);
  }
};

TEST_F(Part, TheViewsFollowTypedAnglesAndUndoTurnsThemBack) {
  model().set_crosshair(bead_mm);
  model().set_window({0, 0.04});
  model().show_crosshair(false);
  turn();
  EXPECT_LT(length(model().crosshair() - turned_bead()), 4) << "the crosshair stays on the part";
  const auto white = [](QRgb pixel) { return pixel == qRgb(255, 255, 255); };
  for (const SliceKind kind : slice_kinds) {
    const Vec3 seen = view(kind).to_world(centre_of_pixels(view(kind), white).value_or(QPointF()));
    EXPECT_LT(length(cross(seen - turned_bead(), model().axes(kind).normal())), 1);
  }
  press(QKeySequence::Undo);
  EXPECT_EQ(model().view().alignment, Rotation{});
}

TEST_F(Part, AnExportIsResampledAndItsRecipeMakesItExactly) {
  turn();
  on_dialog([this](QWidget& dialog) {
    type("export file", path("aligned.mha"));
    QTest::keyClick(&dialog, Qt::Key_Return);
  });
  click("export aligned");
  settle();
  const Volume exported = read_volume(std_path(path("aligned.mha")));
  EXPECT_EQ(exported.grid().axes, Grid{}.axes);
  EXPECT_LT(miss_mm(exported, turned_bead()), 0.3);
  EXPECT_NEAR(mean_in_ball(exported, {}, 30), water_attenuation, 2e-4);
  EXPECT_FALSE(workspace->results().current()->exported()) << "its own voxels are in no file";

  drop({path("aligned.mha.toml")});
  click("reconstruct");
  settle();
  EXPECT_EQ(current_volume().grid().size, exported.grid().size);
  EXPECT_LT(length(model().data().grid().origin - exported.grid().origin), 1e-4);
  EXPECT_LT(rms_difference(current_volume(), exported), 0.1 * water_attenuation);
}

TEST_F(Part, ANewReconstructionRunsAlongThePartAndIsShownSo) {
  turn();
  window->measurements().add({.points = {{0, 0, 0}, {30, 40, 0}}});
  click("reconstruct aligned");
  settle();
  EXPECT_EQ(workspace->results().current()->name, "bead aligned");
  EXPECT_EQ(window->measurements().rowCount(), 1);
  EXPECT_FALSE(workspace->scan().options().axes) << "the next plain run is straight";
  ASSERT_EQ(workspace->results().rowCount(), 2);
  EXPECT_LT(miss_mm(current_volume(), bead_mm), 0.3) << "the file's frame stays the scanner's";
  for (int axis = 0; axis < 3; ++axis) EXPECT_NEAR(model().data().grid().axes[axis][axis], 1, 1e-9);
  EXPECT_NEAR(value_at(model().data().voxels(), turned_bead(), Interpolation::linear),
              bead_attenuation, 0.003);
}

TEST_F(Part, APickedPlaneLiesFlatAndAPickedLineRunsAlongX) {
  const Vec3 voxel = current_volume().grid().spacing;
  const auto on_slice = [&](Vec3 point) { return nearest_voxel(current_volume().grid(), point); };
  const std::array face{on_slice({-60, -50, -20}), on_slice({70, -40, 25}), on_slice({0, 70, 5})};
  click("pick plane");
  for (const Vec3 point : face) click_on(SliceKind::axial, point);
  const Rotation level = model().view().alignment;
  for (const Vec3 point : face) EXPECT_NEAR(level(point).z, model().crosshair().z, 0.1 * voxel.z);

  click("pick line");
  click_on(SliceKind::axial, level(face[0]));
  click_on(SliceKind::axial, level(face[2]));
  const Vec3 line = model().view().alignment(face[2] - face[0]);
  EXPECT_NEAR(line.x / length(line), 1, 1e-4);

  click("pick plane");
  for (const double x : {-40, 0, 40}) click_on(SliceKind::axial, {x, 0, 0});
  EXPECT_TRUE(text_of("part hint").starts_with("Those points lie in a line"));
}

TEST_F(Part, ObliquePlanesBecomeItsAxesAndMeasurementsStayOnIt) {
  model().turn(SliceKind::coronal, 0.4);
  model().turn(SliceKind::axial, 0.5);
  const Vec3 normal = model().axes(SliceKind::axial).normal(),
             side = model().axes(SliceKind::sagittal).normal();
  click("use planes");
  EXPECT_NEAR(model().view().alignment(side).x, 1, 1e-9);
  EXPECT_FALSE(model().oblique());
  EXPECT_NEAR(model().view().alignment(normal).z, 1, 1e-9);

  const Vec3 bead = model().view().alignment(bead_mm);
  model().set_crosshair(bead);
  window->show_tab(window->findChild<MeasurePanel*>());
  click("measure-circle");
  SliceView& axial = view(SliceKind::axial);
  drag_mouse(axial, axial.to_view(bead), axial.to_view(bead + Vec3{7, 0, 0}));
  settle();
  const MeasuredRow& row = window->measurements().rows().at(0);
  EXPECT_LT(length(row.measurement.points[0] - bead_mm), 1);
  EXPECT_NEAR(row.reading.values.mean(), bead_attenuation, 0.003);
}

}  // namespace
}  // namespace feldspar::testing
