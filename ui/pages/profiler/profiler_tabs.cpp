#include "ui/pages/profiler/profiler_tabs.h"

#include <QMenu>
#include <QTabWidget>

#include "ui/kit/preferences.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme.h"
#include "ui/kit/widgets.h"
#include "ui/pages/profiler/machine_panel.h"
#include "ui/pages/profiler/profiler_panel.h"
#include "ui/session/jobs/machine_model.h"
#include "ui/session/models/workspace.h"
#include "ui/viewer/scene/opengl_probe.h"

namespace feldspar {
namespace {

void follow(ProfilerModel& profiler, Workspace& workspace) {
  QObject::connect(&workspace.runner(), &Runner::profiled, &profiler, &ProfilerModel::take);
  QObject::connect(&profiler, &ProfilerModel::saved, &workspace, &Workspace::announce);
  QObject::connect(
      &profiler, &ProfilerModel::failed, &workspace, [&workspace](const Failure& failure) {
        workspace.report(failure.kind == ErrorKind::output ? Activity::save : Activity::open,
                         failure);
      });
}

void follow(MachineModel& machine, Workspace& workspace) {
  const OpenGlSupport& opengl = opengl_support();
  machine.set_opengl({opengl.renderer.toStdString(), opengl.version.toStdString(), opengl.usable,
                      opengl.software});
  QObject::connect(&workspace.runner(), &Runner::busy_changed, &machine,
                   &MachineModel::set_reconstructing);
  QObject::connect(&workspace, &Workspace::opened, &machine,
                   [&machine](const std::filesystem::path& path) { machine.set_scan(path); });
  QObject::connect(&machine, &MachineModel::tuned, &workspace.runner(), &Runner::renew_engine);
  QObject::connect(
      &machine, &MachineModel::failed, &workspace,
      [&workspace](const Failure& failure) { workspace.report(Activity::save, failure); });
}

/// Marks the tab while its run has a warning, for those who are looking at another.
void mark_warnings(QTabWidget& tabs, QWidget* tab, const ProfilerModel& profiler) {
  const Findings& findings = profiler.report()->findings;
  const bool warned = !findings.empty() && findings.front().severity != Gravity::info;
  tabs.setTabIcon(tabs.indexOf(tab), warned ? icon("warning", Tone::warning) : QIcon());
  tabs.setTabToolTip(tabs.indexOf(tab), warned ? plain_tip(qt_text(findings.front().message)) : "");
}

}  // namespace

QMenu* add_profiler_tabs(QTabWidget& tabs, Workspace& workspace,
                         const std::function<void(QWidget*)>& show_tab) {
  auto* profiler = new ProfilerModel;
  auto* profiler_tab = new ProfilerPanel(*profiler);
  profiler->setParent(profiler_tab);
  follow(*profiler, workspace);
  tabs.addTab(profiler_tab, "Profiler");
  QObject::connect(profiler, &ProfilerModel::changed, &tabs, [&tabs, profiler_tab, profiler] {
    mark_warnings(tabs, profiler_tab, *profiler);
  });
  // A finding opens it once, so that a slow disk does not do so after every run.
  QObject::connect(
      &workspace.runner(), &Runner::profiled, &tabs,
      [=, &workspace, seen = QSet<QString>()](const RunReport& report, bool finished) mutable {
        if (!finished || report.findings.empty() || workspace.queue().running()) return;
        const Finding& first = report.findings.front();
        const bool costly = first.severity == Gravity::error ||
                            (first.severity == Gravity::warning && first.lost_s >= 1);
        if (!costly || seen.contains(qt_text(first.id)) || !preferences::opening_profiler.get())
          return;
        seen << qt_text(first.id);
        show_tab(profiler_tab);
      });
  QObject::connect(profiler, &ProfilerModel::opened, &tabs, [=] { show_tab(profiler_tab); });

  auto* machine = new MachineModel;
  QWidget* machine_tab = make_machine_panel(*machine);
  machine->setParent(machine_tab);
  follow(*machine, workspace);
  tabs.addTab(machine_tab, "Machine");

  auto* menu = new QMenu("&Diagnose", &tabs);
  menu->addAction(make_action(menu, "show profiler", "clock", "&Profiler", {},
                              [=] { show_tab(profiler_tab); }));
  menu->actions().back()->setShortcut(QKeySequence("Ctrl+7"));
  menu->addAction(
      make_action(menu, "show machine", "chip", "&Machine", {}, [=] { show_tab(machine_tab); }));
  menu->actions().back()->setShortcut(QKeySequence("Ctrl+8"));
  menu->addSeparator();
  for (const char* name : {"open profile", "test and measure", "tune", "support report"}) {
    menu->addAction(tabs.findChild<QAction*>(name));
  }
  QObject::connect(machine, &MachineModel::started, &tabs, [=] { show_tab(machine_tab); });
  return menu;
}

}  // namespace feldspar
