#include "ui/window/main_window.h"

#include <QCloseEvent>
#include <QDockWidget>
#include <QMenuBar>
#include <QScreen>
#include <QSettings>
#include <QStackedWidget>
#include <QTabWidget>

#include "ui/kit/layouts.h"
#include "ui/pages/align/align_bar.h"
#include "ui/pages/align/align_page.h"
#include "ui/pages/analyse/analyse_page.h"
#include "ui/pages/banner.h"
#include "ui/pages/bookmarks/bookmarks_panel.h"
#include "ui/pages/compare/compare_page.h"
#include "ui/pages/iterations/iterations_page.h"
#include "ui/pages/log/log_panel.h"
#include "ui/pages/measure/measure_panel.h"
#include "ui/pages/measure/measurements_model.h"
#include "ui/pages/part/part_panel.h"
#include "ui/pages/profiler/profiler_tabs.h"
#include "ui/pages/projections/projections_page.h"
#include "ui/pages/quality/quality_page.h"
#include "ui/pages/queue/queue_panel.h"
#include "ui/pages/report/report_panel.h"
#include "ui/pages/reprojection/reprojection_page.h"
#include "ui/pages/scan/option_sliders.h"
#include "ui/pages/scan/scan_panel.h"
#include "ui/pages/volume/results_panel.h"
#include "ui/pages/volume/volume_page.h"
#include "ui/pages/welcome/welcome_page.h"
#include "ui/session/models/workspace.h"
#include "ui/viewer/slices/image_view.h"
#include "ui/viewer/viewer_model.h"
#include "ui/viewer/volume_viewer.h"
#include "ui/window/folding_tabs.h"
#include "ui/window/preferences.h"
#include "ui/window/project_keeper.h"
#include "ui/window/recovery.h"
#include "ui/window/status_bar.h"
#include "ui/window/window_parts.h"

namespace feldspar {
namespace {

/// Raise it when docks are added or renamed; older layouts then give way to the default.
constexpr int layout_version = 2;

void record_display_edits(ViewerModel& model, UndoHistory& history) {
  QObject::connect(&model, &ViewerModel::data_changed, &history, &UndoHistory::prune,
                   Qt::QueuedConnection);
  QObject::connect(
      &model, &ViewerModel::display_edited, &history,
      [&](const QString& what, const DisplaySettings& before) {
        history.record({.name = what,
                        .undo = [&model, before] { model.restore_display(before); },
                        .redo = [&model, after = model.display()] { model.restore_display(after); },
                        .possible =
                            [&model, generation = model.display_generation()] {
                              return model.display_generation() == generation;
                            },
                        .merges = true});
      });
}

QTabWidget* flat_tabs() {
  auto* tabs = new QTabWidget;
  tabs->setDocumentMode(true);
  tabs->setUsesScrollButtons(false);
  return tabs;
}

}  // namespace

MainWindow::MainWindow(Workspace& workspace)
    : workspace_(workspace),
      banner_(new Banner),
      recovery_(std::make_unique<Recovery>(*this)),
      project_(std::make_unique<ProjectKeeper>(*this)),
      scan_panel_(new ScanPanel(workspace.scan())),
      queue_panel_(new QueuePanel(workspace)),
      results_panel_(new ResultsPanel(workspace.results())),
      centre_(new QStackedWidget),
      displays_(new QStackedWidget),
      tools_(hbox(new QWidget, {}, QMargins())),
      page_tabs_(flat_tabs()),
      side_tabs_(flat_tabs()),
      list_tabs_(flat_tabs()),
      bottom_tabs_(new FoldingTabs) {
  setWindowTitle("Feldspar");
  setWindowIcon(QIcon(":/feldspar.svg"));
  setStatusBar(new StatusBar(workspace));
  make_docks();
  add_pages();
  welcome_page_ = new WelcomePage(add_menus(*this));
  add_tool_bar(*this);
  make_centre();
  add_inspecting_tabs();
  add_tabs();
  follow_workspace();
  connect_notices(*this);
  leave_shortcuts_to(*this);

  const QSettings settings;
  if (!restoreGeometry(settings.value("geometry").toByteArray())) {
    resize(screen()->availableSize().boundedTo({1600, 1000}));
  }
  bottom_tabs_->set_folded(true);
  has_layout_ = restoreState(settings.value("layout").toByteArray(), layout_version);
  for (QDockWidget* dock : findChildren<QDockWidget*>()) {
    if (dock->isHidden() && dock->testAttribute(Qt::WA_WState_ExplicitShowHide)) continue;
    hidden_for_welcome_ << dock;
    dock->hide();
  }
  workspace.previewer().find_device();
}

// The steps and the report refer to the pages.
MainWindow::~MainWindow() {
  workspace_.history().clear();
  delete report_panel_;
}

void MainWindow::add_inspecting_tabs() {
  VolumeViewer& viewer = page<VolumePage>().viewer();
  const auto show_viewer = [this] { show_page<VolumePage>(); };
  auto* measure = new MeasurePanel(*measurements_, viewer);
  auto* part = new PartPanel(workspace_, viewer);
  report_panel_ = new ReportPanel(workspace_, *measurements_, page<QualityPage>().assessment(),
                                  page<AnalysePage>().model(), viewer);
  bookmarks_panel_ = new BookmarksPanel(workspace_.results(), viewer.model());
  side_tabs_->addTab(displays_, "Display");
  side_tabs_->addTab(measure, "Measure");
  side_tabs_->addTab(part, "Part");
  side_tabs_->addTab(report_panel_, "Report");
  list_tabs_->addTab(results_panel_, "Results");
  list_tabs_->addTab(bookmarks_panel_, "Bookmarks");

  connect(measure, &MeasurePanel::viewer_wanted, this, show_viewer);
  connect(part, &PartPanel::viewer_wanted, this, show_viewer);
  connect(bookmarks_panel_, &BookmarksPanel::viewer_wanted, this, show_viewer);
  connect(part, &PartPanel::export_wanted, action("export"), &QAction::trigger);
  connect(&page<QualityPage>(), &QualityPage::report_wanted, this, [this] {
    report_panel_->include_quality();
    show_tab(report_panel_);
  });
  viewer.add_menu_action(action("add bookmark"));
  results_panel_->add_menu_action(action("export"));
}

void MainWindow::add_bookmark() {
  show_page<VolumePage>();
  bookmarks_panel_->add_bookmark();
  show_tab(bookmarks_panel_);
}

void MainWindow::add_tabs() {
  page<AlignPage>().add_panel(new AlignBar(workspace_, page<AlignPage>().view()));
  scan_panel_->add_to_section("corrections", make_hardening_slider(workspace_.scan()));
  scan_panel_->add_to_section("method", make_strength_slider(workspace_.scan()));

  menuBar()->insertMenu(
      menuBar()->actions().back(),
      add_profiler_tabs(*bottom_tabs_, workspace_, [this](QWidget* tab) { show_tab(tab); }));
  bottom_tabs_->addTab(queue_panel_, "Queue");
  bottom_tabs_->addTab(make_log_panel(workspace_.log()), "Log");
}

// A new page is one line here.
void MainWindow::add_pages() {
  add_page(new ProjectionsPage(workspace_.scan()), "projections", "&Projections");
  add_page(new AlignPage(workspace_), "align", "&Align");
  add_page(new VolumePage(workspace_), "volume", "&Volume");
  measurements_ = new MeasurementsModel(workspace_, this);
  add_page(new ComparePage(workspace_.results()), "compare-views", "&Compare");
  add_page(new QualityPage(workspace_, *measurements_), "quality", "&Quality");
  add_page(new ReprojectionPage(workspace_), "redo", "Repro&jection");
  add_page(new AnalysePage(workspace_, *measurements_), "analyse", "A&nalyse");
  add_page(new IterationsPage(workspace_.runner()), "clock", "Iterations");
}

void MainWindow::add_page(Page* page, const char* icon_name, const QString& title) {
  pages_.push_back(page);
  page->setWindowTitle(title);
  page->setWindowIcon(icon(icon_name));
  page_tabs_->addTab(page, QString(title).remove('&'));
  displays_->addWidget(page->make_display_panel());
  if (page->tools() != nullptr) tools_->addWidget(page->tools());
  for (ViewerModel* model : page->models()) record_display_edits(*model, workspace_.history());
}

void MainWindow::make_centre() {
  page_tabs_->setTabVisible(page_tabs_->indexOf(&page<IterationsPage>()), false);
  page_tabs_->setObjectName("pages");
  page_tabs_->setElideMode(Qt::ElideRight);

  displays_->setMinimumHeight(60);
  connect(page_tabs_, &QTabWidget::currentChanged, displays_, &QStackedWidget::setCurrentIndex);
  page_tabs_->setCornerWidget(tools_->parentWidget());
  connect(page_tabs_, &QTabWidget::currentChanged, this, [this] {
    for (Page* each : pages_) {
      if (each->tools() != nullptr) each->tools()->setVisible(each == page_tabs_->currentWidget());
    }
  });

  centre_->addWidget(welcome_page_);
  centre_->addWidget(page_tabs_);
  welcome_page_->set_recent(recent_paths());

  setCentralWidget(new QWidget);
  vbox(centralWidget(), {&recovery_->banner(), banner_, {centre_, 1}}, QMargins(), 0);
}

void MainWindow::make_docks() {
  const auto add_dock = [this](const char* title, QWidget* content, Qt::DockWidgetArea area) {
    auto* dock = new QDockWidget(title);
    dock->setObjectName(title);
    dock->setWidget(content);
    // Each begins with its own heading or tabs, and a laptop has no height to spare.
    auto* no_title = new QWidget;
    (new QVBoxLayout(no_title))->setContentsMargins({});  // Or its height would count as -1.
    dock->setTitleBarWidget(no_title);
    dock->setFeatures(QDockWidget::DockWidgetClosable);
    addDockWidget(area, dock);
  };
  add_dock("Scan", scan_panel_, Qt::LeftDockWidgetArea);
  add_dock("Inspector", side_tabs_, Qt::RightDockWidgetArea);
  add_dock("Results", list_tabs_, Qt::RightDockWidgetArea);
  add_dock("Activity", bottom_tabs_, Qt::BottomDockWidgetArea);
  setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
  connect(bottom_tabs_, &FoldingTabs::unfolded, this, &MainWindow::size_bottom_dock);
}

void MainWindow::reset_layout() {
  const auto dock = [this](const char* name) { return findChild<QDockWidget*>(name); };
  for (QDockWidget* each : findChildren<QDockWidget*>()) each->show();
  resizeDocks({dock("Scan"), dock("Inspector")}, {350, 270}, Qt::Horizontal);
  bottom_tabs_->set_folded(true);
  resizeDocks({dock("Inspector"), dock("Results")}, {height(), height() / 4}, Qt::Vertical);
  inspecting_.reset();
  fold_form();
}

void MainWindow::size_bottom_dock() {
  constexpr int least_height = 250;
  resizeDocks({findChild<QDockWidget*>("Activity")}, {std::max(least_height, height() / 4)},
              Qt::Vertical);
}

void MainWindow::leave_welcome() {
  centre_->setCurrentWidget(page_tabs_);
  for (QDockWidget* dock : std::exchange(hidden_for_welcome_, {})) dock->show();
  if (!std::exchange(has_layout_, true)) reset_layout();
}

QAction* MainWindow::action(const char* name) const { return findChild<QAction*>(name); }

void MainWindow::show_page(Page& page) {
  leave_welcome();
  awaiting_geometry_ = false;
  page_tabs_->setCurrentWidget(&page);
  fold_form();
}

void MainWindow::show_tab(QWidget* tab) {
  leave_welcome();
  for (QTabWidget* tabs : {side_tabs_, list_tabs_}) {
    if (tabs->indexOf(tab) >= 0) tabs->setCurrentWidget(tab);
  }
  if (bottom_tabs_->indexOf(tab) >= 0) {
    bottom_tabs_->setCurrentWidget(tab);
    bottom_tabs_->set_folded(false);
  }
  for (QDockWidget* dock : findChildren<QDockWidget*>()) {
    if (dock->isAncestorOf(tab)) dock->show();
  }
}

void MainWindow::enqueue(const QStringList& paths) {
  queue_panel_->add(paths);
  show_tab(queue_panel_);
}

bool MainWindow::busy() const {
  return workspace_.busy() || recovery_->session().busy() || measurements_->busy() ||
         project_->busy() || report_panel_->saving() || std::ranges::any_of(pages_, &Page::busy);
}

void MainWindow::closeEvent(QCloseEvent* event) {
  if (!recovery_->may_close()) return event->ignore();
  QSettings settings;
  settings.setValue("geometry", saveGeometry());
  if (centre_->currentWidget() != page_tabs_) return;
  settings.setValue("layout", saveState(layout_version));
}

}  // namespace feldspar
