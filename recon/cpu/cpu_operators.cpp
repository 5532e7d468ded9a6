#include <numeric>

#include "recon/base/error.h"
#include "recon/base/parallel.h"
#include "recon/cpu/backprojection.h"
#include "recon/cpu/cpu_backend.h"
#include "recon/cpu/forward_projection.h"
#include "recon/methods/iterative/host_operators.h"

namespace feldspar {
namespace {

Recorder::Timing timed(Recorder& recorder, Stage stage, std::int64_t work) {
  return recorder.time({.stage = stage, .lane = "main", .work = work});
}

class CpuProjector final : public Projector {
 public:
  CpuProjector(const SystemMatrix& system, Recorder& recorder, std::stop_token stop)
      : system_(system), shape_(system.shape), recorder_(recorder), stop_(std::move(stop)) {
    recorder.edit([](Profile& profile) { profile.kernel = "Joseph"; });
  }

  void forward(Values volume, ViewRange views, Values out) override {
    const auto timing = timed(recorder_, Stage::project, views.count * system_.voxels());
    each_row(out, views, [&](const ViewRays& view, int row, Values pixels) {
      project_row(volume.data(), shape_, view, row, pixels);
    });
  }

  /// Each thread keeps to its own slices along z, which most rays do not come near.
  void add_adjoint(Values projections, ViewRange views, Values volume) override {
    const auto timing = timed(recorder_, Stage::backproject, views.count * system_.voxels());
    const std::int64_t parts = std::min(shape_.z, current_threads());
    parallel_for(parts, [&](std::int64_t part) {
      const auto first_k = static_cast<int>(shape_.z * part / parts);
      const auto end_k = static_cast<int>(shape_.z * (part + 1) / parts);
      const float* pixel = projections.data();
      for (int line = 0; line < views.count * system_.rows; ++line) {
        throw_if_stopped(stop_);
        const ViewRays& view = system_.rays[views.first + line / system_.rows];
        for (int column = 0; column < system_.columns; ++column) {
          spread(joseph_ray(view, shape_, column, line % system_.rows), *pixel++, first_k, end_k,
                 volume.data());
        }
      }
    });
  }

  void backproject(Values projections, ViewRange views, const VoxelUpdate& update,
                   Values volume) override {
    const auto timing = timed(recorder_, Stage::backproject, views.count * system_.voxels());
    if (views.count > bordered_views_) {
      bordered_ =
          FilteredViews(FilteredViews::Order::by_rows, system_.columns, system_.rows, views.count);
      bordered_views_ = views.count;
    }
    parallel_for(std::int64_t{views.count} * system_.rows, [&](std::int64_t line) {
      std::copy_n(&projections[line * system_.columns], system_.columns,
                  bordered_.pixel(line / system_.rows, 0, line % system_.rows));
    });
    const auto matrices = std::span(system_.matrices).subspan(views.first, views.count);
    parallel_for(shape_.z, [&](std::int64_t k) {
      throw_if_stopped(stop_);
      backproject_plain({bordered_,
                         matrices,
                         {{0, 0, k}, {shape_.x, shape_.y, 1}},
                         volume.data(),
                         {1, shape_.x, std::ptrdiff_t{shape_.x} * shape_.y}},
                        update);
    });
  }

  void apply_ray_lengths(Values projections, ViewRange views, RayLengths use) override {
    const auto timing = timed(recorder_, Stage::update, std::ssize(projections));
    each_row(projections, views, [&](const ViewRays& view, int row, Values pixels) {
      for (int column = 0; column < system_.columns; ++column) {
        pixels[column] = with_length(use, joseph_ray(view, shape_, column, row), pixels[column]);
      }
    });
  }

 private:
  void each_row(Values projections, ViewRange views,
                const std::function<void(const ViewRays&, int, Values)>& visit) const {
    parallel_for(std::int64_t{views.count} * system_.rows, [&](std::int64_t line) {
      throw_if_stopped(stop_);
      visit(system_.rays[views.first + line / system_.rows], static_cast<int>(line % system_.rows),
            projections.subspan(line * system_.columns, system_.columns));
    });
  }

  void spread(JosephRay ray, float value, int first_k, int end_k, float* volume) const {
    const RayTrack height = ray.axis == 2 ? RayTrack{.per_slice = 1} : ray.b;
    ray.clip(height, first_k - 1.01F, end_k + 0.01F);
    const int slice = shape_.x * shape_.y;
    const float scaled = value * ray.step_mm;
    visit_voxels(ray, [=](int voxel, float weight) {
      if (voxel >= first_k * slice && voxel < end_k * slice) volume[voxel] += weight * scaled;
    });
  }

  SystemMatrix system_;
  VolumeShape shape_;
  Recorder& recorder_;
  std::stop_token stop_;
  FilteredViews bordered_;
  int bordered_views_ = 0;
};

class CpuOperators final : public HostOperators {
 public:
  CpuOperators(Recorder& recorder, std::stop_token stop)
      : HostOperators(recorder), stop_(std::move(stop)) {}

  std::unique_ptr<Projector> projector(const SystemMatrix& system) override {
    return std::make_unique<CpuProjector>(system, recorder(), stop_);
  }

 private:
  std::stop_token stop_;
};

}  // namespace

std::unique_ptr<Operators> make_cpu_operators(Recorder& recorder, const std::stop_token& stop) {
  return std::make_unique<CpuOperators>(recorder, stop);
}

}  // namespace feldspar
