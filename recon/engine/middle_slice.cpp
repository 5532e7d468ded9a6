#include "recon/engine/middle_slice.h"

#include <mutex>

namespace feldspar {
namespace {

class ExtremesSink final : public VolumeSink {
 public:
  void begin(const Grid& /*grid*/) override {}
  void write(const Box& /*box*/, std::span<const float> values) override {
    Extremes own;
    own.add(values);
    const std::scoped_lock lock(mutex_);
    extremes_.add(own);
  }
  void commit() override {}

  Extremes extremes() const { return extremes_; }

 private:
  std::mutex mutex_;
  Extremes extremes_;
};

}  // namespace

bool has_cheap_slices(const Job& job) {
  // Kernels take many slices at a time, so a lone one costs as much as several.
  constexpr std::int64_t least_slices = 128;
  return kernel_grid(job).size[2] >= least_slices &&
         job.projections->access() != Access::whole_images;
}

Extremes middle_slice_extremes(const Method& method, const RunContext& run) {
  const auto timing = run.recorder.time(Stage::survey);
  const Index3 size = kernel_grid(run.job).size;
  const Box box = output_box(run.job, {{0, 0, size[2] / 2}, {size[0], size[1], 1}});
  Job slice = run.job;
  slice.grid.origin = corners(run.job.grid, box).front();
  slice.grid.size = box.size;
  Recorder unreported;
  ExtremesSink sink;
  method.run({slice, run.survey, run.backend, run.capacity, unreported, run.stop, {}, {}}, sink);
  return sink.extremes();
}

}  // namespace feldspar
