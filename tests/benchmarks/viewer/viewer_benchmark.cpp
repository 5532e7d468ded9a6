// The memory that showing a volume takes, and how long the event loop stalls meanwhile.
// Usage: tests/ui/with-display build/test-bin/viewer_benchmark [SIDE [PICTURE.png]]

#include <fmt/format.h>

#include <QApplication>
#include <QHBoxLayout>
#include <QThread>

#include "recon/base/os/system.h"
#include "recon/base/parallel.h"
#include "recon/base/recorder.h"
#include "recon/simulate/phantom.h"
#include "ui/kit/theme.h"
#include "ui/viewer/display_panel.h"
#include "ui/viewer/scene/opengl_probe.h"
#include "ui/viewer/viewer_model.h"
#include "ui/viewer/volume_viewer.h"

namespace feldspar {
namespace {

constexpr double most_added_share = 0.3;

std::shared_ptr<Volume> phantom_volume(std::int64_t side) {
  const double voxel_mm = 50.0 / side;
  auto volume =
      std::make_shared<Volume>(centred_grid({side, side, side}, {voxel_mm, voxel_mm, voxel_mm}));
  const Phantom phantom = demo_phantom(22);
  const Grid coarse = centred_grid({128, 128, 128}, Vec3{50, 50, 50} / 127);
  Volume drawn(coarse);
  parallel_for(coarse.voxels(), [&](std::int64_t n) {
    const auto [i, j, k] = Index3{n % 128, n / 128 % 128, n / 128 / 128};
    drawn.voxels()[n] = attenuation_at(phantom, coarse.position(i, j, k));
  });
  for (std::int64_t k = 0; k < side; ++k) {
    const Plane plane{.centre = {0, 0, volume->grid().position(0, 0, k).z},
                      .axes = {{1, 0, 0}, {0, -1, 0}},
                      .pixel_mm = voxel_mm,
                      .columns = static_cast<int>(side),
                      .rows = static_cast<int>(side)};
    std::ranges::copy(sample_plane(voxels_of(drawn), plane).pixels,
                      &volume->voxels()[volume->offset(0, 0, k)]);
  }
  return volume;
}

void time_step(const char* name, const VolumeViewer& viewer, const std::function<void()>& change) {
  const double began_s = now_s();
  change();
  double stall_s = now_s() - began_s;
  for (int quiet_turns = 0; quiet_turns < 3; quiet_turns = viewer.busy() ? 0 : quiet_turns + 1) {
    QThread::msleep(1);
    const double turn_began_s = now_s();
    QApplication::processEvents();
    stall_s = std::max(stall_s, now_s() - turn_began_s);
  }
  fmt::print("{:<28}{:>8.0f}{:>18.0f}\n", name, 1e3 * (now_s() - began_s), 1e3 * stall_s);
}

void set_mode(ViewerModel& model, RenderMode mode) {
  SceneStyle scene = model.scene();
  scene.mode = mode;
  model.set_scene(scene);
}

int run(std::int64_t side, const QString& picture) {
  QWidget window;
  VolumeViewer viewer;
  ViewerModel& model = viewer.model();
  auto* layout = new QHBoxLayout(&window);
  layout->addWidget(&viewer, 1);
  layout->addWidget(new DisplayPanel(model));
  window.resize(1300, 860);
  window.show();
  fmt::print("{}³ voxels on {}\n{:<28}{:>8}{:>18}\n", side, opengl_support().renderer.toStdString(),
             "", "ms", "longest stall, ms");
  time_step("empty window", viewer, [] {});

  const auto volume = phantom_volume(side);
  const std::int64_t before_bytes = peak_host_bytes();
  set_mode(model, RenderMode::off);
  time_step("three slices", viewer, [&] { viewer.set_volume(volume, Frame::axis_z); });
  time_step("next axial slice", viewer, [&] { model.step(SliceKind::axial, 1); });
  time_step("window and level", viewer, [&] { model.set_window({0, 0.05}); });
  time_step("two oblique planes", viewer, [&] { model.turn(SliceKind::axial, 0.5); });
  time_step("10 mm MIP slabs", viewer,
            [&] { model.set_sampling({.slab = SlabMode::maximum, .thickness_mm = 10}); });
  time_step("single straight slices", viewer, [&] {
    model.set_sampling({});
    model.straighten();
  });
  const std::int64_t slices_bytes = peak_host_bytes();
  time_step("3D", viewer, [&] { set_mode(model, RenderMode::volume); });

  const double volume_bytes = volume->voxels().size_bytes();
  const double added = (peak_host_bytes() - before_bytes) / volume_bytes;
  fmt::print("Peak memory added to the volume's own: {:.1f}% by slices, {:.1f}% with 3D\n",
             100 * (slices_bytes - before_bytes) / volume_bytes, 100 * added);
  if (!picture.isEmpty()) window.grab().save(picture);
  return added < most_added_share ? 0 : 1;
}

}  // namespace
}  // namespace feldspar

int main(int argc, char** argv) {
  const QApplication application(argc, argv);
  feldspar::apply_theme(feldspar::Theme::dark);
  const QStringList arguments = QApplication::arguments();
  return feldspar::run(std::max(2, arguments.value(1, "512").toInt()), arguments.value(2));
}
