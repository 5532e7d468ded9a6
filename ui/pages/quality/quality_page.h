#pragma once

#include "ui/kit/qt_forward.h"
#include "ui/pages/page.h"

namespace feldspar {

class Assessment;
class MeasurementsModel;
class QualityPlots;
class SignOffForm;
class SliceView;
class Workspace;

/// The current result's figures of quality in a chosen slice, with plots, limits, warnings about
/// the scan, and the operator's verdict. It works only while it is visible.
class QualityPage : public Page {
 public:
  QualityPage(Workspace& workspace, MeasurementsModel& measurements);

  Assessment& assessment() const { return *assessment_; }

  SliceView& view() const { return *view_; }
  std::vector<ViewerModel*> models() const override;
  bool shows_result() const override { return true; }
  bool busy() const override;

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
  SignOffForm* sign_off_;
  QLabel* summary_ = nullptr;
  QVBoxLayout* findings_ = nullptr;
};

}  // namespace feldspar
