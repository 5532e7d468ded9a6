#pragma once

#include <QWidget>

#include "ui/kit/qt_forward.h"
#include "ui/pages/profiler/profiler_model.h"

namespace feldspar {

class FigureTable;
class PageView;
class TimelineView;

/// A run's findings, stage table and timeline, or its comparison with another run.
class ProfilerPanel : public QWidget {
 public:
  explicit ProfilerPanel(ProfilerModel& model);

  TimelineView& timeline() const { return *timeline_; }

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  QLayout* make_bar();
  QMenu* make_export_menu();
  void fill_compare_menu(QMenu& menu);
  QString choose_profile();
  void enlarge();
  void show_history();
  void show_model();
  void show_run(const RunReport& report);
  void show_comparison(const Comparison& comparison);

  ProfilerModel& model_;
  QComboBox* runs_;
  QLabel* summary_;
  QToolButton* compare_ = nullptr;
  QToolButton* export_ = nullptr;
  QToolButton* enlarge_ = nullptr;
  QAction* stop_comparing_ = nullptr;
  PageView* findings_;
  FigureTable* stages_;
  FigureTable* differences_;
  TimelineView* timeline_;
  QSplitter* figures_;
};

}  // namespace feldspar
