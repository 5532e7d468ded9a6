#include <numeric>

#include "recon/cuda/arrays/array_kernels.h"
#include "recon/cuda/device/launch_limit.h"
#include "recon/cuda/download.h"
#include "recon/cuda/iterative/transposition.h"
#include "recon/cuda/passes.h"

namespace feldspar {
namespace {

/// Whole units, of about this many values.
std::int64_t piece_of(std::int64_t unit) {
  constexpr std::int64_t values = 16 << 20;
  return unit * std::max<std::int64_t>(1, values / unit);
}

// What a sample costs at most, in updates: from a texture, and from four voxels in memory.
constexpr double texture_cost = 2;
constexpr double exact_cost = 4;

void enqueue(TimedStream& stream, Stage stage, std::int64_t work,
             const std::function<void()>& launch) {
  stream.collect();
  stream.time({.stage = stage, .work = work}, launch);
}

class CudaProjector final : public Projector {
 public:
  CudaProjector(const SystemMatrix& system, DeviceResources& resources)
      : system_(system), shape_(system.shape), resources_(resources), stream_(resources.compute) {
    for (ViewRays& view : system_.rays)
      view = with_short_directions(view, system_.columns, system_.rows);
    rays_.assign(std::span<const ViewRays>(system_.rays), stream_);
    matrices_.assign(std::span<const VoxelMatrix>(system_.matrices), stream_);
  }
  // Kernels may still be reading its textures. A fault shows in the next checked call.
  ~CudaProjector() override { cudaStreamSynchronize(stream_); }

  void forward(Values volume, ViewRange views, Values out) override {
    const double row_updates =
        exact_cost * system_.columns * std::max({shape_.x, shape_.y, shape_.z});
    const auto launch = [&](ViewRange some, RowRange rows) {
      RayBatch part = batch(out.subspan((some.first - views.first) * system_.view_pixels()), some);
      part.first_row = rows.first;
      part.end_row = rows.end();
      launch_project(part, volume.data(), stream_);
    };
    keep_pace();
    enqueue(stream_, Stage::project, views.count * system_.voxels(), [&] {
      in_ray_launches(views, system_.rows, row_updates, resources_.updates_per_s, launch);
    });
  }

  void add_adjoint(Values projections, ViewRange views, Values volume) override {
    enqueue(stream_, Stage::backproject, views.count * system_.voxels(), [&] {
      in_parts(views, views_transposed_at_once, [&](ViewRange some) {
        transpose(projections.subspan((some.first - views.first) * system_.view_pixels()), some,
                  volume);
      });
    });
    keep_pace();
  }

  void backproject(Values projections, ViewRange views, const VoxelUpdate& update,
                   Values volume) override {
    if (views.count > view_layers_) {
      stream_.finish("backprojecting");
      views_texture_.emplace(system_.columns, system_.rows, views.count);
      view_layers_ = views.count;
    }
    enqueue(stream_, Stage::backproject, views.count * system_.voxels(), [&] {
      launch_copy_to_surface(batch(projections, views), views_texture_->surface(), stream_);
      // Not by views: the update needs a voxel's whole sum.
      const int slices =
          items_per_launch(plain_run_slices, texture_cost * shape_.x * shape_.y * views.count,
                           resources_.updates_per_s);
      for (int first = 0; first < shape_.z; first += slices) {
        launch_plain_backprojection(batch(projections, views), views_texture_->texture(),
                                    matrices_.as<VoxelMatrix>() + views.first, update,
                                    volume.data(), first, std::min(first + slices, shape_.z),
                                    stream_);
      }
    });
  }

  void apply_ray_lengths(Values projections, ViewRange views, RayLengths use) override {
    enqueue(stream_, Stage::update, std::ssize(projections),
            [&] { launch_apply_ray_lengths(batch(projections, views), use, stream_); });
  }

 private:
  /// The slow operators are waited for, or progress would run ahead and a stop would come late.
  void keep_pace() { stream_.finish("projecting"); }

  RayBatch batch(Values pixels, ViewRange views) const {
    return {.pixels = pixels.data(),
            .views = rays_.as<ViewRays>() + views.first,
            .view_count = views.count,
            .columns = system_.columns,
            .rows = system_.rows,
            .shape = shape_,
            .end_row = system_.rows};
  }

  void transpose(Values pixels, ViewRange views, Values volume) {
    if (weighted_.bytes() == 0) {
      bounds_.resize(sizeof(PixelBounds) * views_transposed_at_once);
      weighted_.resize(sizeof(float) * weighted_pitch(system_.columns) * system_.rows *
                       views_transposed_at_once);
      check(cudaMemsetAsync(weighted_.as<void>(), 0, weighted_.bytes(), stream_), "weighting rays");
    }
    Transposition work{.weighted = weighted_.as<float>(), .bounds = bounds_.as<PixelBounds>()};
    std::copy_n(&system_.rays[views.first], views.count, work.rays);
    std::copy_n(&system_.matrices[views.first], views.count, work.matrices);
    const RayBatch rays = batch(pixels, views);
    const double samples =
        static_cast<double>(system_.view_pixels()) * std::max({shape_.x, shape_.y, shape_.z});
    const double updates =
        exact_cost * views.count * (samples + static_cast<double>(system_.voxels()));
    for (; work.axis < 3; ++work.axis) {
      launch_ray_weighting(rays, work, stream_);
      const int end = work.axis == 2 ? shape_.y : shape_.z;
      const int step = items_per_launch(gathered_run, updates / end, resources_.updates_per_s);
      for (int first = 0; first < end; first += step)
        launch_gathering(rays, work, volume.data(), first, std::min(first + step, end), stream_);
    }
  }

  SystemMatrix system_;
  VolumeShape shape_;
  DeviceResources& resources_;
  TimedStream& stream_;
  DeviceBuffer rays_, matrices_, weighted_, bounds_;
  std::optional<LayeredTexture> views_texture_;
  int view_layers_ = 0;
};

class CudaOperators final : public Operators {
 public:
  CudaOperators(Recorder& recorder, DeviceResources& resources)
      : resources_(resources), stream_(resources.compute) {
    partial_sums_.resize(sizeof(double) * dot_partial_sums);
    recorder.edit([](Profile& profile) { profile.kernel = "Joseph"; });
    resources.attach(recorder);
  }
  ~CudaOperators() override { resources_.detach(); }

  Buffer allocate(std::int64_t count) override {
    const auto memory = std::make_shared<DeviceBuffer>();
    memory->resize(sizeof(float) * count);
    const Values values(memory->as<float>(), count);
    clear(values);
    return {values, memory};
  }

  void write(Values to, std::int64_t unit, const PieceVisitor& fill) override {
    const std::int64_t piece = std::min(piece_of(unit), std::ssize(to));
    for (std::int64_t first = 0; first < std::ssize(to); first += piece) {
      TransferSlot& slot = resources_.staging[pieces_written_++ % staging_buffers];
      slot.transferred.wait("uploading");
      slot.memory.reserve(sizeof(float) * piece);
      const std::span<float> values =
          slot.memory.as<float>().first(std::min(piece, std::ssize(to) - first));
      fill(first, values);
      stream_.time(
          {.stage = Stage::upload, .bytes = static_cast<std::int64_t>(values.size_bytes())}, [&] {
            check(cudaMemcpyAsync(to.data() + first, values.data(), values.size_bytes(),
                                  cudaMemcpyHostToDevice, stream_),
                  "uploading");
          });
      slot.transferred.record(stream_);
    }
  }

  std::function<void(const PieceVisitor&)> reading(Values from, std::int64_t unit) override {
    const auto ready = std::make_shared<Event>();
    ready->record(stream_);
    return [this, ready, from,
            piece = std::min(piece_of(unit), std::ssize(from))](const PieceVisitor& visit) {
      for (TransferSlot& slot : resources_.landing) slot.memory.reserve(sizeof(float) * piece);
      ready->wait("computing");
      download(resources_, from, piece, visit);
    };
  }

  void clear(Values values) override {
    check(cudaMemsetAsync(values.data(), 0, values.size_bytes(), stream_), "clearing GPU memory");
  }

  void copy(const ArrayView& from, const ArrayView& to) override {
    launch_array_copy(from, {}, to, stream_);
  }

  void follow(const ArrayView& array) override { resources_.follow(array); }

  void finish() override {
    stream_.finish("computing");
    stream_.collect();
  }

  void axpby(float a, Values x, float b, Values y, float floor) override {
    enqueue(stream_, Stage::update, std::ssize(y),
            [&] { launch_axpby(a, x.data(), b, y, floor, stream_); });
  }

  double dot(Values x, Values y) override {
    enqueue(stream_, Stage::update, std::ssize(x),
            [&] { launch_dot(x, y.data(), partial_sums_.as<double>(), stream_); });
    std::array<double, dot_partial_sums> sums{};
    check(cudaMemcpyAsync(sums.data(), partial_sums_.as<void>(), sizeof sums,
                          cudaMemcpyDeviceToHost, stream_),
          "reading a sum");
    stream_.finish("computing");
    return std::reduce(sums.begin(), sums.end());
  }

  void weigh(Values open_beam, Values measured, Values views) override {
    enqueue(stream_, Stage::update, std::ssize(views),
            [&] { launch_weighing(open_beam, measured.data(), views, stream_); });
  }

  void descend(const PenalisedStep& step, Values ahead, Values curvature, Values gradient,
               Values volume) override {
    enqueue(stream_, Stage::update, std::ssize(volume), [&] {
      launch_descent(step, ahead.data(), curvature.data(), gradient.data(), volume.data(), stream_);
    });
  }

  std::unique_ptr<Projector> projector(const SystemMatrix& system) override {
    return std::make_unique<CudaProjector>(system, resources_);
  }

  Regulariser total_variation(VolumeShape shape) override {
    return [this, shape](Values volume, Values gradient) {
      enqueue(stream_, Stage::update, std::ssize(volume), [&] {
        launch_total_variation_gradient(volume.data(), shape, gradient.data(), stream_);
      });
    };
  }

 private:
  DeviceResources& resources_;
  TimedStream& stream_;
  DeviceBuffer partial_sums_;
  std::size_t pieces_written_ = 0;
};

}  // namespace

std::unique_ptr<Operators> make_cuda_operators(Recorder& recorder, DeviceResources& resources) {
  return std::make_unique<CudaOperators>(recorder, resources);
}

}  // namespace feldspar
