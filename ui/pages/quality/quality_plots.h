#pragma once

#include <QTabWidget>

namespace feldspar {

class PlotWidget;
struct ImageQuality;

/// The curves behind the figures of quality, a tab each.
class QualityPlots : public QTabWidget {
 public:
  QualityPlots();

  /// `unit` is that of the volume's values.
  void show_curves(const ImageQuality& quality, const QString& unit);

 private:
  PlotWidget* add_plot(const char* title);

  PlotWidget* mtf_ = add_plot("MTF");
  PlotWidget* edge_ = add_plot("Edge");
  PlotWidget* radial_ = add_plot("Radial");
  PlotWidget* rings_ = add_plot("Rings");
};

}  // namespace feldspar
