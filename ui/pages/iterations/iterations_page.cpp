#include "ui/pages/iterations/iterations_page.h"

#include <QLabel>
#include <QPushButton>

#include "ui/kit/layouts.h"
#include "ui/kit/plot_widget.h"
#include "ui/session/jobs/runner.h"
#include "ui/viewer/slices/image_view.h"

namespace feldspar {

IterationsPage::IterationsPage(Runner& runner) : view_(new ImageView) {
  auto* keep = new QPushButton(icon("done", Tone::good), "Stop and Keep");
  keep->setObjectName("stop and keep");
  keep->setToolTip("End the iterations, and keep the volume as it stands");
  QLabel* caption = plain_label();
  auto* plot = new PlotWidget;
  plot->setObjectName("iteration residuals");
  plot->set_labels("Iteration", "RMS residual");
  plot->count_along_x();
  plot->setFixedHeight(116);

  auto* controls = hbox(nullptr, {keep, {caption, 1}});
  vbox(this, {controls, {view_, 1}, plot}, QMargins(4, 4, 4, 4), 3);

  connect(keep, &QPushButton::clicked, &runner, &Runner::finish_early);
  connect(&runner, &Runner::busy_changed, keep, [keep] { keep->setEnabled(false); });
  connect(&runner, &Runner::iterated, this, [=, this](const Iteration& iteration, Frame frame) {
    QPolygonF points = iteration.number > 1 ? plot->series().front().points : QPolygonF();
    points << QPointF(iteration.number, iteration.residual);
    plot->set_series({{.points = points}, {.points = points, .style = PlotSeries::Style::dots}});
    view_->set_slice(iteration.middle_slice, frame);
    caption->setText(QString("Iteration %1 of %2").arg(iteration.number).arg(iteration.count));
    keep->setEnabled(true);
  });
}

std::vector<ViewerModel*> IterationsPage::models() const { return {&view_->model()}; }

}  // namespace feldspar
