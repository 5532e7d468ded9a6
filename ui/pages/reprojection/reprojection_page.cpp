#include "ui/pages/reprojection/reprojection_page.h"

#include <QLabel>
#include <QPushButton>
#include <QSlider>

#include "ui/kit/layouts.h"
#include "ui/kit/plot_widget.h"
#include "ui/kit/widgets.h"
#include "ui/session/models/workspace.h"
#include "ui/viewer/slices/image_view.h"
#include "ui/viewer/viewer_model.h"

namespace feldspar {
namespace {

constexpr std::array titles{"Measured", "Computed", "Difference"};

/// Empty if it can be projected.
QString why_not_projectable(const Result* result) {
  if (result == nullptr) return "Reconstruct a scan, to compare the result with it here.";
  if (!result->recipe) return "This volume has no recipe beside it, so its scan is not known.";
  if (result->volume.on_disk()) {
    return "Reprojection needs the whole volume in memory, and this one is too large. Reconstruct "
           "the scan with larger voxels, and reproject that.";
  }
  if (result->volume.unit() == hounsfield_unit) {
    return "This volume is in Hounsfield units, and reprojection needs attenuation. Open its "
           "recipe "
           "and reconstruct it again.";
  }
  return {};
}

}  // namespace

ReprojectionPage::ReprojectionPage(Workspace& workspace)
    : workspace_(workspace),
      views_{new ImageView, new ImageView, new ImageView},
      plot_(new PlotWidget),
      button_(new QPushButton),
      position_(new QSlider(Qt::Horizontal)),
      caption_(wrapping(muted_label())) {
  button_->setObjectName("reproject");
  plot_->setObjectName("view residuals");
  plot_->set_labels("View", "RMS difference");
  plot_->count_along_x();
  plot_->setFixedHeight(116);
  auto* controls = hbox(nullptr, {button_, {position_, 1}});
  auto* pictures = new QHBoxLayout;
  for (ImageView* view : views_) pictures->addWidget(view, 1);
  vbox(this, {controls, {pictures, 1}, caption_, plot_}, QMargins(4, 4, 4, 4), 3);

  connect(button_, &QPushButton::clicked, this, &ReprojectionPage::start_or_stop);
  connect(position_, &QSlider::valueChanged, &reprojector_, &Reprojector::compare);
  connect(plot_, &PlotWidget::clicked, this, [this](double number) {
    if (position_->isEnabled()) position_->setValue(static_cast<int>(std::lround(number)) - 1);
  });
  connect(&reprojector_, &Reprojector::measured, this, &ReprojectionPage::show_residuals);
  connect(&reprojector_, &Reprojector::compared, this, &ReprojectionPage::show_comparison);
  connect(&reprojector_, &Reprojector::failed, this, [this](const Failure& failure) {
    reset();
    workspace_.report(Activity::reconstruct, failure);
  });
  connect(&workspace.results(), &ResultsModel::current_changed, this, &ReprojectionPage::reset);
  // The two are compared by eye, so they share one window.
  const ViewerModel& measured = views_[0]->model();
  connect(&measured, &ViewerModel::colours_changed, this,
          [this, &measured] { views_[1]->model().set_window(measured.window()); });
  reset();
}

bool ReprojectionPage::busy() const {
  return reprojector_.busy() || std::ranges::any_of(views_, &ImageView::busy);
}

void ReprojectionPage::reset() {
  reprojector_.drop();
  measuring_ = false;
  const Result* result = workspace_.results().current();
  button_->setText("Reproject");
  const QString obstacle = why_not_projectable(result);
  button_->setEnabled(obstacle.isEmpty());
  position_->setEnabled(false);
  plot_->set_series({});
  plot_->set_cursor(std::nullopt);
  for (std::size_t n = 0; n < views_.size(); ++n) views_[n]->clear(titles[n]);
  if (!obstacle.isEmpty()) return caption_->setText(obstacle);
  caption_->setText(
      "Compares the current result with its scan. Movement and wrong geometry show as differences, "
      "and so does whatever lies outside the volume.");
}

void ReprojectionPage::start_or_stop() {
  const bool stop = measuring_;
  reset();
  if (stop) return;
  measuring_ = true;
  button_->setText("Stop");
  caption_->setText("Projecting every view…");
  reprojector_.measure(*workspace_.results().current());
}

void ReprojectionPage::show_residuals(const std::vector<double>& residuals) {
  measuring_ = false;
  button_->setText("Reproject");
  PlotSeries series;
  for (const double residual : residuals)
    series.points << QPointF(series.points.size() + 1, residual);
  plot_->set_series({series});

  const int worst = static_cast<int>(std::ranges::max_element(residuals) - residuals.begin());
  const QSignalBlocker quiet(position_);
  position_->setEnabled(true);
  position_->setMaximum(static_cast<int>(residuals.size()) - 1);
  position_->setValue(worst);
  reprojector_.compare(worst);
}

void ReprojectionPage::show_comparison(int view, const Reprojector::Comparison& pictures) {
  for (std::size_t n = 0; n < views_.size(); ++n)
    views_[n]->set_image(pictures[n], {.title = titles[n]});
  plot_->set_cursor(view + 1);
  caption_->setText(QString("View %1 · RMS difference %2")
                        .arg(view + 1)
                        .arg(plot_->series().front().points[view].y(), 0, 'g', 3));
}

std::vector<ViewerModel*> ReprojectionPage::models() const { return {&difference_view().model()}; }

}  // namespace feldspar
