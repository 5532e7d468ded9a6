#pragma once

#include <QObject>
#include <memory>

#include "recon/base/profile.h"
#include "recon/methods/fbp/plan.h"
#include "recon/volume/volume.h"
#include "ui/kit/worker.h"

namespace feldspar {

class Reconstructor;

/// One slice across the rotation axis, with the very values that the whole volume will have there.
struct Preview {
  std::shared_ptr<const Volume> volume;
  Frame frame = Frame::axis_z;
  Options options;         ///< As they were asked for.
  std::int64_t slice = 0;  ///< From 0, along the rotation axis.
  std::int64_t slices = 0;
  double height_mm = 0;
  double seconds = 0;
};

/// Reconstructs single slices from cached detector rows, and plans the whole volume on the way.
class Previewer : public QObject {
  Q_OBJECT

 public:
  explicit Previewer(QObject* parent = nullptr);
  ~Previewer() override;

  /// `height` runs from 0 at the bottom of the grid to 1. Replaces any request that is waiting.
  void request(const Scan& scan, const Options& options, double height);
  /// Reconstructs a few voxels, to wake the GPU and to learn which device there is.
  void find_device();
  void drop() { worker_.drop(); }
  bool busy() const { return worker_.busy(); }

 Q_SIGNALS:
  void planned(const std::shared_ptr<const feldspar::Job>& job, const feldspar::Plan& plan);
  void previewed(const feldspar::Preview& preview);
  /// The profile names the device, or why there is no GPU.
  void device_used(const feldspar::Profile& profile);
  void failed(const feldspar::Failure& failure);
  void busy_changed(bool busy);

 private:
  Preview make_preview(const Scan& scan, const Options& options, double height,
                       const Worker::Context& context);

  std::unique_ptr<Reconstructor> reconstructor_;
  double last_seconds_ = 0;
  Worker worker_;
};

}  // namespace feldspar
