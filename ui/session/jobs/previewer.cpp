#include "ui/session/jobs/previewer.h"

#include "recon/base/os/system.h"
#include "recon/base/recorder.h"
#include "recon/engine/reconstructor.h"
#include "recon/geometry/circular.h"
#include "recon/io/volumes/volume_source.h"
#include "recon/simulate/phantom.h"

namespace feldspar {
namespace {

// A preview quicker than this finishes even when it is out of date, so that a held key shows
// motion; a slower one makes way for the new request.
constexpr double fluent_s = 0.25;

}  // namespace

Previewer::Previewer(QObject* parent) : QObject(parent) {
  connect(&worker_, &Worker::busy_changed, this, &Previewer::busy_changed);
  reconstructor_ = std::make_unique<Reconstructor>(
      Reconstructor::Settings{.row_cache_bytes = available_host_bytes() / 4});
}

Previewer::~Previewer() = default;

void Previewer::request(const Scan& scan, const Options& options, double height) {
  if (last_seconds_ > fluent_s) worker_.drop();
  worker_.start_next(
      [=, this](const Worker::Context& context) {
        return make_preview(scan, options, height, context);
      },
      [this](const Preview& preview) {
        last_seconds_ = preview.seconds;
        Q_EMIT previewed(preview);
      },
      [this](const Failure& failure) { Q_EMIT failed(failure); });
}

Preview Previewer::make_preview(const Scan& scan, const Options& options, double height,
                                const Worker::Context& context) {
  const double began_s = now_s();
  const auto job = std::make_shared<const Job>(reconstructor_->prepare(scan, options, context));
  context.post([this, job, plan = reconstructor_->plan(*job)] { Q_EMIT planned(job, plan); });

  const Grid along_axis = kernel_grid(*job);
  const std::int64_t slices = along_axis.size[2];
  const std::int64_t slice = std::llround(height * (slices - 1));
  Options one_slice = job->options;
  one_slice.method = "fdk";
  set_grid(
      one_slice,
      grid_of(job->grid, output_box(*job, {.first = {0, 0, slice},
                                           .size = {along_axis.size[0], along_axis.size[1], 1}})));
  MemorySink sink;
  const Profile profile = reconstructor_->run(scan, one_slice, sink, context);
  context.post([this, profile] { Q_EMIT device_used(profile); });
  return {.volume = sink.volume(),
          .frame = job->frame,
          .options = options,
          .slice = slice,
          .slices = slices,
          .height_mm = along_axis.position(0, 0, slice).z,
          .seconds = now_s() - began_s};
}

void Previewer::find_device() {
  worker_.start_next(
      [this](const std::stop_token& stop) {
        const Geometry geometry = circular_geometry({.source_to_axis_mm = 100,
                                                     .source_to_detector_mm = 200,
                                                     .pixel_mm = {1, 1},
                                                     .columns = 16,
                                                     .rows = 16,
                                                     .angles_deg = even_angles_deg(24, 360)});
        MemorySink sink;
        return reconstructor_->run(simulated_scan(demo_phantom(3), geometry), {}, sink, stop);
      },
      [this](const Profile& profile) { Q_EMIT device_used(profile); },
      [this](const Failure& failure) { Q_EMIT failed(failure); });
}

}  // namespace feldspar
