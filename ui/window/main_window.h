#pragma once

#include <QMainWindow>
#include <memory>

#include "ui/kit/qt_forward.h"
#include "ui/pages/page.h"

namespace feldspar {

class Banner;
class BookmarksPanel;
class FoldingTabs;
class MeasurementsModel;
class ProjectKeeper;
class QueuePanel;
class Recovery;
class ReportPanel;
class ResultsPanel;
class ScanPanel;
class WelcomePage;
class Workspace;

/// Lays the panels out and wires them to a workspace, which must outlive it.
class MainWindow : public QMainWindow {
  Q_OBJECT
  Q_PROPERTY(bool busy READ busy)

 public:
  explicit MainWindow(Workspace& workspace);
  ~MainWindow() override;

  Workspace& workspace() const { return workspace_; }
  Banner& banner() const { return *banner_; }
  Recovery& recovery() const { return *recovery_; }
  ScanPanel& scan_panel() const { return *scan_panel_; }
  QueuePanel& queue_panel() const { return *queue_panel_; }
  ReportPanel& report_panel() const { return *report_panel_; }
  ProjectKeeper& project() const { return *project_; }
  MeasurementsModel& measurements() const { return *measurements_; }

  /// By its object name.
  QAction* action(const char* name) const;

  template <typename Kind>
  Kind& page() const {
    for (Page* each : pages()) {
      if (auto* found = dynamic_cast<Kind*>(each)) return *found;
    }
    throw std::logic_error("The window has no such page.");
  }
  template <typename Kind>
  void show_page() {
    show_page(page<Kind>());
  }
  void show_page(Page& page);
  const std::vector<Page*>& pages() const { return pages_; }
  /// Opens the dock that holds `tab`, with the tab in front.
  void show_tab(QWidget* tab);
  void enqueue(const QStringList& paths);
  void add_bookmark();
  void reset_layout();
  /// True until all work is done and on the screen.
  bool busy() const;

 protected:
  void closeEvent(QCloseEvent* event) override;

 private:
  void add_pages();
  /// A title that marks a letter with & gets an entry in the View menu.
  void add_page(Page* page, const char* icon_name, const QString& title);
  void make_centre();
  void make_docks();
  void add_inspecting_tabs();
  void add_tabs();
  void size_bottom_dock();

  void follow_workspace();
  void show_opened(const QString& path, bool as_volume);

  void show_subject();
  void fold_form();
  void leave_welcome();

  Workspace& workspace_;
  Banner* banner_;
  std::unique_ptr<Recovery> recovery_;
  std::unique_ptr<ProjectKeeper> project_;
  ScanPanel* scan_panel_;
  MeasurementsModel* measurements_ = nullptr;
  QueuePanel* queue_panel_;
  ResultsPanel* results_panel_;
  BookmarksPanel* bookmarks_panel_ = nullptr;
  ReportPanel* report_panel_ = nullptr;
  WelcomePage* welcome_page_ = nullptr;
  QStackedWidget* centre_;
  /// The controls of whichever page is in front.
  QStackedWidget* displays_;
  QHBoxLayout* tools_;
  QTabWidget* page_tabs_;
  std::vector<Page*> pages_;
  QTabWidget* side_tabs_;
  QTabWidget* list_tabs_;
  FoldingTabs* bottom_tabs_;
  QList<QDockWidget*> hidden_for_welcome_;
  bool has_layout_ = false;
  /// Whether a page about a result is in front; empty on the welcome page.
  std::optional<bool> inspecting_;
  /// The first preview, once the geometry is typed, brings up the Align page.
  bool awaiting_geometry_ = false;
};

}  // namespace feldspar
