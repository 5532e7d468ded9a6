// The memory that showing a volume takes, and how long the event loop stalls meanwhile.
// Usage: tests/ui/with-display build/test-bin/viewer_benchmark [SIDE [PICTURE.png]]

#include <fmt/format.h>

#include <QApplication>
#include <QHBoxLayout>
#include <QThread>

#include "recon/base/os/system.h"
#include "recon/base/recorder.h"
#include "tests/benchmarks/viewer/phantom_volume.h"
#include "ui/kit/theme.h"
#include "ui/viewer/display_panel.h"
#include "ui/viewer/scene/opengl_probe.h"
#include "ui/viewer/viewer_model.h"
#include "ui/viewer/volume_viewer.h"

namespace feldspar {
namespace {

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
  time_step("3D", viewer, [&] { set_mode(model, RenderMode::solid); });

  const double volume_bytes = volume->voxels().size_bytes();
  const double added = (peak_host_bytes() - before_bytes) / volume_bytes;
  fmt::print("Peak memory added to the volume's own: {:.1f}% by slices, {:.1f}% with 3D\n",
             100 * (slices_bytes - before_bytes) / volume_bytes, 100 * added);
  if (!picture.isEmpty()) window.grab().save(picture);
  return 0;
}

}  // namespace
}  // namespace feldspar

int main(int argc, char** argv) {
  const QApplication application(argc, argv);
  feldspar::apply_theme(feldspar::Theme::dark);
  const QStringList arguments = QApplication::arguments();
  return feldspar::run(std::max(2, arguments.value(1, "512").toInt()), arguments.value(2));
}
