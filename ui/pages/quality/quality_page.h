#pragma once

#include "ui/kit/qt_forward.h"
#include "ui/pages/page.h"

namespace feldspar {

class Assessment;
class MeasurementsModel;
class QualityPlots;
class SliceView;
class Workspace;

/// The current result's figures of quality in a chosen slice, with plots, limits and warnings about
/// the scan. It works only while it is visible.
class QualityPage : public Page {
  Q_OBJECT

 public:
  QualityPage(Workspace& workspace, MeasurementsModel& measurements);

  Assessment& assessment() const { return *assessment_; }

  SliceView& view() const { return *view_; }
  std::vector<ViewerModel*> models() const override;
  bool shows_result() const override { return true; }
  bool busy() const override;

 Q_SIGNALS:
  void report_wanted();

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  QLayout* make_pictures();
  QLayout* make_figures();

  void follow_result();
  void reassess();
  void show_report();
  void show_summary();
  void show_findings();

  MeasurementsModel& measurements_;
  Assessment* assessment_;
  SliceView* view_;
  QualityPlots* plots_;
  QLabel* summary_ = nullptr;
  QVBoxLayout* findings_ = nullptr;
};

}  // namespace feldspar
