#include "recon/cuda/arrays/array_kernels.h"
#include "recon/cuda/fbp/device_filter.h"
#include "recon/cuda/passes.h"

namespace feldspar {
namespace {

class CudaResidentFdk final : public ResidentFdk {
 public:
  CudaResidentFdk(const PassContext& context, std::span<const std::array<int, 2>> kept,
                  DeviceResources& resources)
      : context_(context),
        resources_(resources),
        filter_(context, resources),
        backprojector_(context, resources.tuning, resources.updates_per_s, resources.compute) {
    batch_.resize(context.setup.stack().row_bytes() * context.plan.most_rows() *
                  context.plan.batch_views);
    kept_.assign(kept, resources.compute);
    backprojector_.begin_slab(context.plan.slabs.front(), resources.compute);
    context.recorder.edit([&](Profile& profile) { profile.kernel = backprojector_.kernel_name(); });
    resources.attach(context.recorder);
  }
  ~CudaResidentFdk() override { resources_.detach(); }

  void run(const ArrayView& views, const ArrayView& volume,
           const std::function<void(int)>& done) override {
    TimedStream& stream = resources_.compute;
    resources_.follow(views);
    resources_.follow(volume);
    check(cudaMemsetAsync(volume.data, 0, sizeof(float) * volume.size(), stream),
          "clearing the volume");
    try {
      in_parts({0, context_.setup.stack().views}, context_.plan.batch_views, [&](ViewRange batch) {
        // Far enough behind to keep the card busy, and near enough for a stop to come soon.
        const int index = batch.first / context_.plan.batch_views,
                  behind = index - static_cast<int>(summed_.size());
        const Event& summed = summed_[index % summed_.size()];
        if (behind >= 0) {
          summed.wait("reconstructing");
          done((behind + 1) * context_.plan.batch_views);
        }
        sum(views, batch, volume.data);
        summed.record(stream);
      });
    } catch (...) {
      // The caller is about to free the arrays.
      cudaStreamSynchronize(stream);
      throw;
    }
    if (kept_.bytes() > 0) launch_masking(volume, kept_.as<int2>(), stream);
    stream.finish("reconstructing");
    stream.collect();
  }

 private:
  void sum(const ArrayView& views, ViewRange batch, float* volume) {
    TimedStream& stream = resources_.compute;
    const RowRange rows = context_.plan.slabs.front().rows;
    const ArrayView held =
        ArrayView{.planes = batch.count, .rows = rows.count, .columns = views.columns}.dense_at(
            batch_.as<float>());
    stream.time({.stage = Stage::read, .bytes = held.size() * std::int64_t{sizeof(float)}}, [&] {
      launch_array_copy(views, {backprojector_.sequence(), batch.first, rows.first}, held, stream);
    });
    filter_.filter(held.data, batch, rows, backprojector_);
    stream.time(
        {.stage = Stage::backproject, .work = backprojector_.computed_voxels() * batch.count},
        [&] { backprojector_.backproject(batch, volume, stream); });
    stream.collect();
  }

  PassContext context_;
  DeviceResources& resources_;
  DeviceFilter filter_;
  Backprojector backprojector_;
  DeviceBuffer batch_, kept_;
  std::array<Event, 3> summed_{Event(cudaEventDisableTiming), Event(cudaEventDisableTiming),
                               Event(cudaEventDisableTiming)};
};

}  // namespace

std::unique_ptr<ResidentFdk> start_cuda_resident_fdk(const PassContext& context,
                                                     std::span<const std::array<int, 2>> kept,
                                                     DeviceResources& resources) {
  return std::make_unique<CudaResidentFdk>(context, kept, resources);
}

}  // namespace feldspar
