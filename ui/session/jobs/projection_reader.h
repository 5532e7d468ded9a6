#pragma once

#include <QObject>
#include <memory>

#include "recon/preprocess/survey.h"
#include "recon/scan/view_check.h"
#include "ui/kit/worker.h"

namespace feldspar {

struct PictureRequest {
  std::shared_ptr<const ProjectionSource> raw;
  /// With it the picture holds line integrals, as the ramp filter gets them.
  std::shared_ptr<const Job> job;
  /// One detector row of every view, instead of one view.
  bool sinogram = false;
  int index = 0;  ///< The view, or the row.

  const ProjectionSource& source() const { return job ? *job->projections : *raw; }
};

/// Reads the pictures and makes the checks of the Projections page.
class ProjectionReader : public QObject {
  Q_OBJECT

 public:
  using QObject::QObject;

  void read(const PictureRequest& request);
  void check(const std::shared_ptr<const ProjectionSource>& source,
             const std::vector<double>& angles_deg);
  void drop();
  bool reading() const { return pictures_.busy(); }
  bool busy() const { return pictures_.busy() || checks_.busy(); }

 Q_SIGNALS:
  void picture_read(const feldspar::Image& image, const feldspar::PictureRequest& request);
  void picture_failed(const feldspar::Failure& failure);
  void checked(const std::vector<feldspar::ViewCheck>& checks);

 private:
  Image view(const PictureRequest& request, int index, const std::stop_token& stop);
  Image sinogram(const PictureRequest& request, const std::stop_token& stop);

  // For the picture thread alone.
  std::shared_ptr<const Job> surveyed_;
  Survey survey_;

  bool sinogram_asked_ = false;
  Worker pictures_;
  Worker checks_;
};

}  // namespace feldspar
