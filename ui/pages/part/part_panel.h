#pragma once

#include <QWidget>
#include <array>
#include <memory>

#include "recon/volume/rotation.h"
#include "ui/kit/qt_forward.h"

namespace feldspar {

class NumberBox;
class PointPicker;
class VolumeViewer;
class Workspace;

/// Turns the current result, so that the views, an export and a new reconstruction run along the
/// part's own axes.
class PartPanel : public QWidget {
  Q_OBJECT

 public:
  PartPanel(Workspace& workspace, VolumeViewer& viewer);

 Q_SIGNALS:
  void viewer_wanted();
  void export_wanted();

 private:
  void add_angle_rows(QFormLayout& form);
  void add_picking_rows(QFormLayout& form);
  void set_angle(int axis, double angle_deg);
  /// On top of the present alignment.
  void turn(const QString& action, const Rotation& further);
  void pick(std::size_t points);
  void take_points();
  void show_result();

  Workspace& workspace_;
  VolumeViewer& viewer_;
  std::shared_ptr<PointPicker> picker_;
  /// As they were typed, since other angles may give the same rotation.
  Vec3 angles_deg_;
  std::array<NumberBox*, 3> numbers_{};
  std::array<QSlider*, 3> sliders_{};
  QLabel* hint_;
  QAction *use_planes_ = nullptr, *reset_ = nullptr, *reconstruct_ = nullptr;
};

}  // namespace feldspar
