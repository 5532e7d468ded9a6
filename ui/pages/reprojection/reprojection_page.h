#pragma once

#include "ui/kit/qt_forward.h"
#include "ui/pages/page.h"
#include "ui/session/jobs/reprojector.h"

namespace feldspar {

class ImageView;
class PlotWidget;
class Workspace;

/// The current result's measured, computed and difference projections, and each view's residual.
class ReprojectionPage : public Page {
 public:
  explicit ReprojectionPage(Workspace& workspace);

  ImageView& difference_view() const { return *views_[2]; }
  std::vector<ViewerModel*> models() const override;
  bool shows_result() const override { return true; }
  bool busy() const override;

 private:
  void reset();
  void start_or_stop();
  void show_residuals(const std::vector<double>& residuals);
  void show_comparison(int view, const Reprojector::Comparison& pictures);

  Workspace& workspace_;
  std::array<ImageView*, 3> views_;
  PlotWidget* plot_;
  QPushButton* button_;
  QSlider* position_;
  QLabel* caption_;
  bool measuring_ = false;
  Reprojector reprojector_;
};

}  // namespace feldspar
