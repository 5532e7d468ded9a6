// Pictures a second while the 3D view is turned at 1920 x 1080.
// Usage: tests/ui/with-display build/test-bin/turning_benchmark [SIDE [PICTURE.png]]

#include <fmt/format.h>

#include <QApplication>

#include "recon/base/recorder.h"
#include "tests/benchmarks/viewer/phantom_volume.h"
#include "ui/viewer/scene/opengl_probe.h"
#include "ui/viewer/scene/scene_view.h"
#include "ui/viewer/viewer_model.h"

namespace feldspar {
namespace {

constexpr double least_pictures_per_s = 30;

void settle(const ViewerModel& model, const SceneView& view) {
  for (int quiet = 0; quiet < 3; quiet = model.busy() || view.busy() ? 0 : quiet + 1)
    QApplication::processEvents(QEventLoop::AllEvents, 5);
}

/// As under a pointer that moves faster than pictures come.
double turn(const char* name, ViewerModel& model, SceneView& view) {
  settle(model, view);
  int pictures = 0;
  double rows = 0;
  const auto counting = QObject::connect(&view.picture(), &ScenePicture::changed, [&] {
    ++pictures;
    rows += view.picture().image().height();
  });
  Camera camera = view.picture().camera();
  QTimer pointer;
  pointer.callOnTimeout([&] {
    camera.orbit(0.002, 0);
    model.set_camera(camera);
  });
  pointer.start(4);
  const double began_s = now_s();
  while (now_s() < began_s + 2) QApplication::processEvents(QEventLoop::WaitForMoreEvents);
  QObject::disconnect(counting);
  const double rate = pictures / (now_s() - began_s);
  fmt::print("{:<14}{:>6.1f} pictures a second, of {:.0f} rows\n", name, rate,
             rows / std::max(1, pictures));
  return rate;
}

int time_turning(std::int64_t side, const QString& picture) {
  ViewerModel model;
  SceneView view(model);
  view.resize(1920, 1080);
  view.show();
  const auto volume = phantom_volume(side);
  const double began_s = now_s();
  model.set_data({.volume = volume});
  settle(model, view);
  fmt::print("{}³ voxels at 1/{} resolution on {}, first shown in {:.2f} s. {}\n", side,
             view.picture().reduction(), opengl_support().renderer.toStdString(), now_s() - began_s,
             view.message().toStdString());
  double least = turn("Solid", model, view);
  model.cut_open(Cut::free);
  settle(model, view);
  if (!picture.isEmpty()) view.grab().save(picture);
  least = std::min(least, turn("Cut open", model, view));
  SceneStyle style = model.scene();
  style.cut = Cut::none;
  for (const auto& [name, mode] :
       {std::pair{"Translucent", RenderMode::translucent}, {"Maximum", RenderMode::maximum}}) {
    style.mode = mode;
    model.set_scene(style);
    least = std::min(least, turn(name, model, view));
  }
  return least >= least_pictures_per_s ? 0 : 1;
}

}  // namespace
}  // namespace feldspar

int main(int argc, char** argv) {
  const QApplication application(argc, argv);
  const QStringList arguments = QApplication::arguments();
  return feldspar::time_turning(std::max(2, arguments.value(1, "1024").toInt()),
                                arguments.value(2));
}
