// The real window's memory: over many reconstructions, or while it browses a volume from disk.
// Usage: tests/ui/with-display build/test-bin/memory_benchmark repeat [RUNS]
//        tests/ui/with-display build/test-bin/memory_benchmark browse VOLUME

#include <fmt/ranges.h>

#include <QApplication>
#include <QSettings>
#include <QTemporaryDir>
#include <fstream>

#include "recon/base/os/host.h"
#include "recon/base/os/system.h"
#include "recon/base/recorder.h"
#include "tests/ui/support/bead_scan.h"
#include "tests/ui/support/waiting.h"
#include "ui/kit/qt_text.h"
#include "ui/pages/volume/volume_page.h"
#include "ui/session/models/workspace.h"
#include "ui/viewer/slices/slice_view.h"
#include "ui/viewer/volume_viewer.h"
#include "ui/window/main_window.h"

namespace feldspar {
namespace {

constexpr double mebibyte = 1 << 20;

double resident_mib() { return process_usage().resident_bytes / mebibyte; }

/// Without the programs' code, which the system drops and reads again as it likes.
double allocated_mib() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != "RssAnon:";) continue;
  double kibibytes = NAN;
  status >> kibibytes;
  return kibibytes / 1024;
}

void settle(const MainWindow& window) {
  for (int pass = 0; pass < 2; ++pass) {
    QCoreApplication::processEvents();
    QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    while (!testing::wait_until([&] { return !window.busy(); })) continue;
  }
}

/// As a technician would: change a setting, reconstruct, look, and remove the result before.
bool repeat(MainWindow& window, const std::filesystem::path& scan, int runs) {
  constexpr double most_growth_mib = 10;
  Workspace& workspace = window.workspace();
  testing::write_bead_scan(scan);
  workspace.open(scan);
  settle(window);
  // The least of each tenth, because allocators give memory back when it suits them.
  std::array<double, 10> least_mib{};
  least_mib.fill(HUGE_VAL);
  for (int run = 0; run < runs; ++run) {
    workspace.scan().set_option(*find_option("axis-offset"), std::vector{0.001 * (run + 1)});
    settle(window);
    workspace.reconstruct();
    settle(window);
    if (run > 0) workspace.results().remove(0);
    double& least = least_mib[run * 10 / runs];
    least = std::min(least, allocated_mib());
  }
  fmt::print("MiB in each tenth of {} runs: {:.1f}\n", runs, fmt::join(least_mib, " "));
  return least_mib.back() - least_mib[1] < most_growth_mib;
}

bool browse(MainWindow& window, const std::filesystem::path& file) {
  constexpr double most_added_mib = 1024;
  const double idle_mib = resident_mib();
  const auto timed = [&](const std::string& name, const std::function<void()>& action) {
    const double began_s = now_s();
    action();
    settle(window);
    fmt::print("{:<28}{:7.2f} s\n", name, now_s() - began_s);
  };
  VolumeViewer& viewer = window.page<VolumePage>().viewer();
  ViewerModel& model = viewer.model();
  timed("open, with all four views", [&] { window.workspace().open(file, OpenAs::volume); });
  for (const SliceKind kind : slice_kinds) {
    const std::string name(slice_name(kind));
    timed(name + ", next slice", [&] { model.step(kind, 1); });
    timed(name + ", 500 slices on", [&] { model.step(kind, 500); });
    timed(name + ", zoomed 8 times", [&] { viewer.slice_view(kind).set_viewport({.zoom = 8}); });
  }
  const double added_mib = peak_host_bytes() / mebibyte - idle_mib;
  fmt::print("{:.0f} MiB of voxels added {:.0f} MiB at the peak to the idle window's {:.0f}\n",
             model.data().grid().voxels() * 4 / mebibyte, added_mib, idle_mib);
  return model.data().on_disk() && added_mib < most_added_mib;
}

bool run(const QStringList& words) {
  const QTemporaryDir folder;
  QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, folder.path());
  qputenv("XDG_STATE_HOME", QFile::encodeName(folder.path()));
  Workspace workspace;
  MainWindow window(workspace);
  QObject::connect(&workspace, &Workspace::failed,
                   [](Activity, const Failure& failure) { qFatal() << failure.message; });
  window.show();
  settle(window);
  if (words.value(1) == "browse") return browse(window, std_path(words.value(2)));
  return repeat(window, std_path(folder.filePath("scan")), words.value(2, "200").toInt());
}

}  // namespace
}  // namespace feldspar

int main(int argc, char** argv) try {
  const QApplication application(argc, argv);
  const bool met = feldspar::run(QApplication::arguments());
  fmt::print("target {}\n", met ? "met" : "MISSED");
  return met ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 2;
}
