#include <QApplication>
#include <QBuffer>
#include <QDir>
#include <QFileInfo>
#include <QProcess>
#include <QTimer>
#include <clocale>
#include <cstdio>

#include "app/workstation/arguments.h"
#include "recon/base/os/file.h"
#include "recon/base/version.h"
#include "ui/kit/qt_text.h"
#include "ui/pages/volume/volume_page.h"
#include "ui/session/models/workspace.h"
#include "ui/window/commands.h"
#include "ui/window/main_window.h"
#include "ui/window/preferences.h"
#include "ui/window/recovery.h"

namespace feldspar {
namespace {

/// Prints the failure and gives its exit status.
int complain(const Failure& failure) {
  std::fprintf(stderr, "%s\n%s\n", qUtf8Printable(failure.message), qUtf8Printable(failure.remedy));
  return failure.kind == ErrorKind::input ? 2 : failure.kind == ErrorKind::output ? 4 : 3;
}

bool has_display() {
#ifdef Q_OS_LINUX
  return !qEnvironmentVariableIsEmpty("DISPLAY") ||
         !qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") ||
         !qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM");
#else
  return true;
#endif
}

void open(MainWindow& window, const Arguments& arguments) {
  Workspace& workspace = window.workspace();
  if (arguments.paths.size() > 1) return window.enqueue(arguments.paths);
  if (arguments.live_views > 0) {
    window.show_page<VolumePage>();
    return workspace.reconstruct_live(
        [arguments] { return recipe_with(std_path(arguments.paths.front()), arguments.settings); },
        {arguments.live_views});
  }
  if (!arguments.paths.empty()) {
    const OpenAs as = arguments.reconstruct ? OpenAs::scan : OpenAs::either;
    workspace.open(std_path(arguments.paths.front()), as, arguments.settings);
  } else if (arguments.demo || arguments.reconstruct) {
    workspace.open_demo(arguments.settings);
  }
  if (!arguments.reconstruct) return;
  QObject::connect(
      &workspace, &Workspace::opened, &window,
      [&window, file = std_path(arguments.output)] {
        // Without its geometry the scan cannot start, which the command explains.
        if (file.empty() || !window.workspace().ready()) return commands::reconstruct(window);
        window.workspace().reconstruct_to(file, {});
      },
      Qt::SingleShotConnection);
}

void connect_recovery(Recovery& recovery, const Arguments& arguments) {
  QObject::connect(&recovery, &Recovery::restart_wanted, [](const std::filesystem::path& session) {
    QProcess::startDetached(QApplication::applicationFilePath(), {"--restore", qt_path(session)});
  });
  // Nobody is there to answer an offer while a script takes a screenshot.
  if (arguments.screenshot.isEmpty() || !arguments.restore.isEmpty()) {
    recovery.session().look_for_work(std_path(QDir::cleanPath(arguments.restore)));
  }
}

/// Exits with the status of the last failure that the window showed.
int run_until_screenshot(MainWindow& window, const QString& file) {
  int status = 0;
  QObject::connect(&window.workspace(), &Workspace::failed, &window,
                   [&status](Activity, const Failure& failure) { status = complain(failure); });
  // One piece of work may start the next a moment after it ends.
  int idle_polls = 0;
  QTimer poll;
  poll.callOnTimeout([&] {
    idle_polls = window.busy() ? 0 : idle_polls + 1;
    if (idle_polls == 4) QApplication::exit();
  });
  poll.start(50);
  QApplication::exec();
  QBuffer picture;
  if (!window.grab().save(&picture, qPrintable(QFileInfo(file).suffix()))) {
    throw output_error("The screenshot " + file.toStdString() + " cannot be written.",
                       "Give a .png file.");
  }
  replace_file(to_path(file.toStdString()), picture.data().toStdString());
  return status;
}

int run(int argc, char** argv) {
  // Qt aborts without a display, and --help and --screenshot need none.
  const bool display = has_display();
  if (!display) qputenv("QT_QPA_PLATFORM", "offscreen");
  // Qt gets no arguments, because it would take --geometry for the window's size.
  int qt_argc = 1;
  const QApplication application(qt_argc, argv);
  // QApplication adopts the user's locale, in which C parsers may misread 0.5.
  std::setlocale(LC_NUMERIC, "C");
  QApplication::setOrganizationName("Feldspar");
  QApplication::setApplicationName("feldspar-workstation");
  QApplication::setApplicationVersion(qt_text(program_version()));
  QApplication::setDesktopFileName("feldspar");

  const Arguments arguments = parse_arguments(QStringList(argv, argv + argc));
  if (!display && arguments.screenshot.isEmpty()) {
    throw machine_error("There is no display to open the window on.",
                        "Start it from a desktop or over ssh -X, or use the command line: "
                        "feldspar --help.");
  }
  apply_theme(saved_theme());
  Workspace workspace;
  MainWindow window(workspace);
  if (!display) window.resize(1600, 1000);
  window.show();
  connect_recovery(window.recovery(), arguments);
  open(window, arguments);
  if (arguments.screenshot.isEmpty()) return QApplication::exec();
  return run_until_screenshot(window, arguments.screenshot);
}

}  // namespace
}  // namespace feldspar

int main(int argc, char** argv) {
  try {
    return feldspar::run(argc, argv);
  } catch (...) {
    return feldspar::complain(feldspar::current_failure());
  }
}
