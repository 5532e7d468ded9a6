#include "ui/viewer/slices/slice_picture.h"

#include "ui/viewer/viewer_model.h"

namespace feldspar {

SlicePicture::SlicePicture(const ViewerModel& model) : model_(model) {
  connect(&model, &ViewerModel::colours_changed, this, &SlicePicture::mark_stale);
  connect(&model, &ViewerModel::scene_changed, this, [this] {
    if (model_.display().tints_material) mark_stale();
  });
  connect(&model, &ViewerModel::data_changed, this, [this] {
    prober_.drop();
    probed_.reset();
    description_.clear();
  });
}

void SlicePicture::request(const Plane& plane) {
  const Sampling sampling = model_.sampling();
  // Thin slices are quick, and showing each keeps a drag fluid. A slab may take seconds.
  if (sampling.slab != SlabMode::single) sampler_.drop();
  reader_.drop();
  caveat_ = model_.data().on_disk() ? tr("Reading from disk…") : QString();
  sampler_.start_next(
      [data = model_.data().stand_in(), plane, sampling](const std::stop_token& stop) {
        return data.slice(plane, sampling, stop);
      },
      [this, plane](Slice values) {
        show_values(std::move(values), plane);
        if (model_.data().on_disk() && !sampler_.busy()) read_from_disk(plane);
      });
}

void SlicePicture::read_from_disk(const Plane& plane) {
  reader_.start([data = model_.data(), plane, sampling = model_.sampling()](
                    const std::stop_token& stop) { return data.slice(plane, sampling, stop); },
                [this, plane](Slice values) {
                  caveat_.clear();
                  show_values(std::move(values), plane);
                },
                [this](const Failure& failure) {
                  caveat_ =
                      tr("This is the reduced copy. %1 %2").arg(failure.message, failure.remedy);
                  Q_EMIT changed();
                });
}

QString SlicePicture::describe(Vec3 point) {
  if (!model_.data().on_disk()) return model_.data().describe(point);
  if (std::exchange(probed_, point) == point) return description_;
  const auto show = [this](const QString& text) {
    description_ = text;
    Q_EMIT changed();
  };
  prober_.start_next(
      [data = model_.data(), point](const std::stop_token&) { return data.describe(point); }, show,
      [show](const Failure&) { show({}); });
  return description_;
}

void SlicePicture::show_values(Slice values, const Plane& plane) {
  values_ = std::move(values);
  values_plane_ = plane;
  mark_stale();
}

void SlicePicture::clear() {
  sampler_.drop();
  reader_.drop();
  caveat_.clear();
  values_ = {};
  image_ = {};
  Q_EMIT changed();
}

void SlicePicture::mark_stale() {
  stale_ = true;
  Q_EMIT changed();
}

const QImage& SlicePicture::image() {
  if (!stale_ || values_.values.empty() || !model_.window_ready()) return image_;
  stale_ = false;
  shown_plane_ = values_plane_;
  image_ = values_.coloured(model_.display());
  return image_;
}

}  // namespace feldspar
