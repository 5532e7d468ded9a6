#pragma once

#include <QWidget>
#include <memory>

#include "ui/kit/qt_forward.h"

namespace feldspar {

class MeasurementsModel;
class MeasureTool;
class PlotWidget;
class VolumeViewer;

/// The measuring tools for a viewer's slices, the list of measurements, and the selected one's
/// figures.
class MeasurePanel : public QWidget {
  Q_OBJECT

 public:
  MeasurePanel(MeasurementsModel& model, VolumeViewer& viewer);

 Q_SIGNALS:
  /// The user needs the slices now.
  void viewer_wanted();

 private:
  QWidget* make_tools();
  void add_actions();
  void show_selected();
  void go_to(int row);
  void ask_for_length();

  MeasurementsModel& model_;
  VolumeViewer& viewer_;
  std::shared_ptr<MeasureTool> tool_;
  QFormLayout* form_ = nullptr;
  QLabel* hint_;
  QTreeView* table_;
  QLabel* details_;
  QComboBox* role_ = nullptr;
  PlotWidget* plot_;
};

}  // namespace feldspar
