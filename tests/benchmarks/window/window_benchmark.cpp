// The longest stall of the real window's event loop while it opens a scan from disk, reconstructs,
// exports and opens the volume, with the 3D view off.
// Usage: tests/ui/with-display build/test-bin/window_benchmark [PIXELS VIEWS]

#include <fmt/format.h>

#include <QApplication>
#include <QSettings>
#include <QTemporaryDir>
#include <QTimer>

#include "recon/base/recorder.h"
#include "recon/io/writers/projection_writer.h"
#include "tests/benchmarks/window/ball_scan.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme.h"
#include "ui/pages/volume/volume_page.h"
#include "ui/session/models/workspace.h"
#include "ui/viewer/viewer_model.h"
#include "ui/viewer/volume_viewer.h"
#include "ui/window/main_window.h"

namespace feldspar {
namespace {

constexpr double target_ms = 100;

/// The longest gap between ticks of a 2 ms timer, from `start` until the window has been idle a
/// while.
double longest_stall_ms(const char* name, const MainWindow& window,
                        const std::function<void()>& start) {
  const double began_s = now_s();
  double ticked_s = began_s;
  double busy_s = began_s;
  double longest_s = 0;
  QEventLoop loop;
  QTimer timer;
  timer.callOnTimeout([&] {
    longest_s = std::max(longest_s, now_s() - ticked_s);
    ticked_s = now_s();
    if (window.busy()) busy_s = ticked_s;
    if (ticked_s - busy_s > 0.3) loop.quit();
  });
  timer.start(2);
  start();
  loop.exec();
  fmt::print("{:<14}{:6.2f} s, longest stall {:4.0f} ms\n", name, busy_s - began_s,
             1000 * longest_s);
  return 1000 * longest_s;
}

void write_scan(const std::filesystem::path& folder, const CircularScan& circle) {
  write_projection_folder(folder, *ball_scan(circle).projections);
  save_recipe(folder / folder_recipe_name,
              {.scan = folder,
               .options = {.source_to_axis_mm = circle.source_to_axis_mm,
                           .source_to_detector_mm = circle.source_to_detector_mm,
                           .pixel_mm = circle.pixel_mm}});
}

bool run(const CircularScan& circle) {
  const QTemporaryDir folder;
  QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, folder.path());
  qputenv("XDG_STATE_HOME", QFile::encodeName(folder.path()));
  const auto scan = std_path(folder.filePath("scan"));
  const auto file = std_path(folder.filePath("volume.mha"));
  write_scan(scan, circle);

  apply_theme(Theme::dark);
  Workspace workspace;
  MainWindow window(workspace);
  window.page<VolumePage>().viewer().model().set_scene({.mode = RenderMode::off});
  QObject::connect(&workspace, &Workspace::failed,
                   [](Activity, const Failure& failure) { qFatal() << failure.message; });
  int slabs = 0;
  QObject::connect(&workspace.runner(), &Runner::box_filled, [&] { ++slabs; });
  longest_stall_ms("(start-up)", window, [&] { window.show(); });
  const std::array stalls_ms{
      longest_stall_ms("open scan", window, [&] { workspace.open(scan); }),
      longest_stall_ms("reconstruct", window, [&] { workspace.reconstruct(); }),
      longest_stall_ms(
          "export", window,
          [&] { workspace.export_result(*workspace.results().current(), {.file = file}); }),
      longest_stall_ms("open volume", window, [&] { workspace.open(file); })};
  fmt::print("the volume appeared in {} parts\n", slabs);
  return std::ranges::max(stalls_ms) < target_ms;
}

}  // namespace
}  // namespace feldspar

int main(int argc, char** argv) try {
  using namespace feldspar;
  const QApplication application(argc, argv);
  const QStringList words = QApplication::arguments();
  const bool met =
      run(testing::test_circle(words.value(1, "512").toInt(), words.value(2, "360").toInt()));
  fmt::print("target {}\n", met ? "met" : "MISSED");
  return met ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 2;
}
