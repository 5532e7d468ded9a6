#include "ui/viewer/scene/scene_picture.h"

#include <algorithm>

#include "recon/base/recorder.h"
#include "ui/viewer/scene/opengl_probe.h"
#include "ui/viewer/scene/scene_renderer.h"
#include "ui/viewer/viewer_model.h"

namespace feldspar {
namespace {

constexpr double fluid_picture_s = 0.08;
constexpr int pause_ms = 150;

}  // namespace

ScenePicture::ScenePicture(const ViewerModel& model) : model_(model) {
  refine_.setSingleShot(true);
  connect(&refine_, &QTimer::timeout, this, [this] { draw(1); });
  connect(&model, &ViewerModel::data_changed, this, &ScenePicture::drop_copy);
  connect(&model, &ViewerModel::detail_changed, this, &ScenePicture::drop_copy);
  connect(&model, &ViewerModel::scene_changed, this, &ScenePicture::outdated);
  connect(&model, &ViewerModel::colours_changed, this, &ScenePicture::outdated);
}

ScenePicture::~ScenePicture() = default;

void ScenePicture::drop_copy() {
  reducer_.drop();
  painter_.drop();
  refine_.stop();
  wanted_ = {};
  if (std::exchange(copy_, nullptr) && renderer_) draw(1);
  image_ = {};
  failure_.clear();
  coarser_ = 1;
  Q_EMIT outdated();
}

Worker::Failed ScenePicture::failure_handler() {
  return [this](const Failure& failure) {
    if (failure.gpu_full && copy_ && coarser_ < 4) {
      coarser_ *= 2;
      painter_.drop();
      copy_.reset();
      return reduce();
    }
    failure_ = failure.message + '\n' + failure.remedy;
    Q_EMIT changed();
  };
}

void ScenePicture::request(const Camera& camera, QSize pixels) {
  const SceneStyle& style = model_.scene();
  if (!opengl_support().usable || style.mode == RenderMode::off || pixels.isEmpty()) return;
  if (!copy_) return reduce();

  Shot shot{.volume = copy_,
            .style = style,
            .camera = camera,
            .columns = pixels.width(),
            .rows = pixels.height(),
            .step_voxels = opengl_support().software ? 1 : 0.5};
  if (style.mode == RenderMode::maximum) {
    shot.window = model_.window();
    shot.colour_map = model_.colour_map();
  }
  if (std::exchange(wanted_, shot) == shot) return;
  refine_.stop();
  const bool slow = full_picture_s_ > fluid_picture_s;
  draw(slow ? std::max(0.2, std::sqrt(fluid_picture_s / full_picture_s_)) : 1);
}

void ScenePicture::reduce() {
  // The copy needs the histogram, whose arrival asks again.
  if (!model_.data().complete() || model_.busy() || reducer_.busy() || !failure_.isEmpty()) return;
  reducer_.start(
      [source = model_.data(), range = model_.histogram().range, detail = model_.detail(),
       coarser = coarser_](const std::stop_token& stop) {
        // The copy of a volume on disk is small enough as it is.
        const Voxels voxels = source.voxels();
        auto copy = std::make_shared<ReducedVolume>(
            reduced(voxels, range, source.on_disk() ? Detail::high : detail, stop, coarser));
        copy->factor *= qRound(voxels.grid.spacing.x / source.grid().spacing.x);
        return copy;
      },
      [this](std::shared_ptr<const ReducedVolume> copy) {
        copy_ = std::move(copy);
        Q_EMIT outdated();
      },
      failure_handler());
}

void ScenePicture::draw(double scale) {
  if (!renderer_) renderer_ = std::make_unique<SceneRenderer>();
  Shot shot = wanted_;
  shot.columns = std::max(1, qRound(scale * shot.columns));
  shot.rows = std::max(1, qRound(scale * shot.rows));
  painter_.start_next(
      [renderer = renderer_.get(), shot](const std::stop_token&) {
        const double began_s = now_s();
        QImage image = renderer->render(shot);
        return std::pair(std::move(image), now_s() - began_s);
      },
      [this, scale, camera = shot.camera](const std::pair<QImage, double>& result) {
        image_ = result.first;
        shown_camera_ = camera;
        if (scale == 1) full_picture_s_ = result.second;
        if (scale < 1 && !painter_.busy()) refine_.start(pause_ms);
        Q_EMIT changed();
      },
      failure_handler());
}

}  // namespace feldspar
