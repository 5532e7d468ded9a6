#pragma once

#include <QImage>
#include <optional>

#include "ui/kit/worker.h"
#include "ui/viewer/view_data.h"

namespace feldspar {

class ViewerModel;

/// A plane through a model's data, sampled in the background and coloured as the model says. Of a
/// volume on disk, the reduced copy is shown until the voxels themselves have been read.
class SlicePicture : public QObject {
  Q_OBJECT

 public:
  explicit SlicePicture(const ViewerModel& model);

  void request(const Plane& plane);
  void clear();
  bool busy() const { return sampler_.busy() || reader_.busy() || prober_.busy(); }
  /// Why the picture is only a stand-in; empty if it is not.
  const QString& caveat() const { return caveat_; }

  /// ViewData::describe(). From disk the answer comes with changed(), and until then the last
  /// stands.
  QString describe(Vec3 point);

  /// The last one that arrived, and where it lies.
  const QImage& image();
  const Plane& plane() const { return shown_plane_; }

 Q_SIGNALS:
  void changed();

 private:
  void read_from_disk(const Plane& plane);
  void show_values(Slice values, const Plane& plane);
  void mark_stale();

  const ViewerModel& model_;
  Slice values_;
  Plane values_plane_;
  bool stale_ = false;
  QImage image_;
  Plane shown_plane_;
  QString caveat_;
  std::optional<Vec3> probed_;
  QString description_;
  Worker sampler_, reader_, prober_;
};

}  // namespace feldspar
