#pragma once

#include <QMainWindow>
#include <memory>

class QStackedWidget;
class QTabWidget;

namespace feldspar {

class AlignPage;
class Banner;
class ComparePage;
class FoldingTabs;
class MeasurementsModel;
class ProjectionsPage;
class QualityPage;
class QueuePanel;
class Recovery;
class ReprojectionPage;
class ResultsPanel;
class ScanPanel;
class VolumePage;
class WelcomePage;
class Workspace;

/// Lays the panels out and wires them to a workspace, which must outlive it.
class MainWindow : public QMainWindow {
  Q_OBJECT
  Q_PROPERTY(bool busy READ busy)

 public:
  enum class Page { projections, align, volume, compare, quality, reprojection, iterations };

  explicit MainWindow(Workspace& workspace);
  ~MainWindow() override;

  Workspace& workspace() const { return workspace_; }
  Banner& banner() const { return *banner_; }
  Recovery& recovery() const { return *recovery_; }
  ScanPanel& scan_panel() const { return *scan_panel_; }
  ProjectionsPage& projections_page() const { return *projections_page_; }
  AlignPage& align_page() const { return *align_page_; }
  VolumePage& volume_page() const { return *volume_page_; }

  MeasurementsModel& measurements() const { return *measurements_; }
  ComparePage& compare_page() const { return *compare_page_; }
  QualityPage& quality_page() const { return *quality_page_; }

  /// By its object name.
  QAction* action(const char* name) const;

  void show_page(Page page);
  /// Opens the dock that holds `tab`, with the tab in front.
  void show_tab(QWidget* tab);
  void enqueue(const QStringList& paths);
  void reset_layout();
  /// True until all work is done and on the screen.
  bool busy() const;

 protected:
  void closeEvent(QCloseEvent* event) override;

 private:
  void make_pages();
  void make_docks();
  void add_tabs();
  void size_bottom_dock();

  void follow_workspace();
  void show_opened(const QString& path, bool as_volume);

  void show_subject();
  void leave_welcome();

  Workspace& workspace_;
  Banner* banner_;
  std::unique_ptr<Recovery> recovery_;
  ScanPanel* scan_panel_;
  ProjectionsPage* projections_page_;
  AlignPage* align_page_;
  VolumePage* volume_page_;
  MeasurementsModel* measurements_;
  ComparePage* compare_page_;
  QualityPage* quality_page_;
  ReprojectionPage* reprojection_page_;
  QueuePanel* queue_panel_;
  ResultsPanel* results_panel_;
  WelcomePage* welcome_page_ = nullptr;
  QStackedWidget* centre_;
  /// The controls of whichever page is in front.
  QStackedWidget* displays_;
  QTabWidget* pages_;
  QTabWidget* side_tabs_;
  FoldingTabs* bottom_tabs_;
  QList<QDockWidget*> hidden_for_welcome_;
  bool has_layout_ = false;
  /// The first preview, once the geometry is typed, brings up the Align page.
  bool awaiting_geometry_ = false;
};

}  // namespace feldspar
