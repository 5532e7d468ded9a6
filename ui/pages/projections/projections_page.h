#pragma once

#include <QTimer>

#include "ui/kit/qt_forward.h"
#include "ui/pages/page.h"
#include "ui/session/jobs/projection_reader.h"

namespace feldspar {

class ImageView;
class PlotWidget;
class ScanModel;

/// Views and sinograms, raw or corrected, above the intensity of every view.
class ProjectionsPage : public Page {
  Q_OBJECT

 public:
  explicit ProjectionsPage(const ScanModel& model);

  ImageView& view() const { return *view_; }
  std::vector<ViewerModel*> models() const override;
  bool busy() const override;

 Q_SIGNALS:
  /// Such as "2 blank, 1 saturated"; empty if all views are sound or none are checked yet.
  void flagged(const QString& summary);

 protected:
  void showEvent(QShowEvent* event) override;
  void hideEvent(QHideEvent* event) override;

 private:
  QLayout* make_controls();
  void take_files();
  void take_checks(const std::vector<ViewCheck>& checks);
  void change_kind();
  void request();
  void show_picture(const Image& image, const PictureRequest& request);
  QString caption(const PictureRequest& request) const;
  void set_playing(bool playing);
  void go_to_view(int view);
  void go_to_next_flag();
  PictureRequest wanted() const;

  const ScanModel& model_;
  ImageView* view_;
  PlotWidget* plot_;
  QComboBox* kind_;
  QComboBox* values_;
  QSlider* position_;
  QLabel* caption_;
  QAction* play_ = nullptr;
  QAction* next_flag_ = nullptr;
  QTimer player_;
  std::vector<ViewCheck> checks_;
  ProjectionReader reader_;
};

}  // namespace feldspar
