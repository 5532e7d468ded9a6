#include "ui/pages/quality/quality_plots.h"

#include "recon/analysis/quality/image_quality.h"
#include "ui/kit/plot_widget.h"
#include "ui/pages/quality/curves.h"

namespace feldspar {

QualityPlots::QualityPlots() {
  setDocumentMode(true);
  mtf_->set_labels(tr("Frequency (lp/mm)"), tr("Modulation"));
  rings_->set_labels(tr("Distance from the axis (mm)"), "%");
}

PlotWidget* QualityPlots::add_plot(const char* title) {
  auto* plot = new PlotWidget;
  plot->setObjectName(title);
  plot->set_placeholder(tr("Needs a cylinder or a ball in this slice"));
  addTab(plot, tr(title));
  return plot;
}

void QualityPlots::show_curves(const ImageQuality& quality, const QString& unit) {
  QPolygonF marks;
  if (const auto half = quality.values[Metric::mtf50]) marks << QPointF(*half, 0.5);
  if (const auto tenth = quality.values[Metric::mtf10]) marks << QPointF(*tenth, 0.1);
  mtf_->set_series({{.points = qt_points(quality.edge.mtf)},
                    {.points = marks, .style = PlotSeries::Style::dots}});
  edge_->set_labels(tr("Distance from the edge (mm)"), unit);
  edge_->set_series({{.points = qt_points(quality.edge.response)}});
  radial_->set_labels(tr("Distance from the centre (mm)"), unit);
  radial_->set_series({{.points = qt_points(quality.radial)}});
  rings_->set_series({{.points = qt_points(quality.rings)}});
}

}  // namespace feldspar
