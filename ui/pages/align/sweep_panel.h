#pragma once

#include <QWidget>

#include "recon/align/sweep.h"
#include "ui/kit/qt_forward.h"
#include "ui/kit/worker.h"

namespace feldspar {

class ImageView;
class PlotWidget;
class SweepStrip;
class Workspace;

/// The previewed slice for several values of one option, and how sharp each is.
class SweepPanel : public QWidget {
 public:
  SweepPanel(Workspace& workspace, ImageView& preview);

  /// Sweeps around the option's present value.
  void start();
  void clear();

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  const OptionSpec& option() const;
  double present_value() const;
  /// The settings, but for the swept option.
  Options other_options() const;
  void choose_option();
  void show_steps(std::vector<SweepStep> steps);
  void follow_settings();
  void adopt(double value);

  Workspace& workspace_;
  std::vector<const OptionSpec*> options_ = sweepable_options();
  QComboBox* option_;
  QDoubleSpinBox* step_;
  SweepStrip* strip_;
  PlotWidget* curve_;
  Options swept_with_;
  double swept_height_ = 0;
  Worker worker_;
};

}  // namespace feldspar
