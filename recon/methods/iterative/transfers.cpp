#include "recon/methods/iterative/transfers.h"

#include <algorithm>

#include "recon/base/error.h"
#include "recon/base/parallel.h"
#include "recon/methods/field_mask.h"
#include "recon/scan/source_filter.h"

namespace feldspar {

PieceVisitor each_unit(std::int64_t unit,
                       std::function<void(std::int64_t, std::span<float>)> visit) {
  return [unit, visit = std::move(visit)](std::int64_t first, std::span<float> piece) {
    parallel_for(std::ssize(piece) / unit,
                 [&](std::int64_t i) { visit(first / unit + i, piece.subspan(i * unit, unit)); });
  };
}

void load_views(const RunContext& run, const Intensity& intensity, Operators& operators,
                std::span<const int> views, const Resampling& resampling, Values to) {
  const std::int64_t pixels = std::ssize(to) / std::ssize(views);
  const Span span{.stage = Stage::read,
                  .lane = "main",
                  .bytes = static_cast<std::int64_t>(to.size_bytes()),
                  .work = std::ssize(to)};
  const std::int64_t columns = resampling.across.count, rows = resampling.down.count;
  // Bands stay in the cache, and keep every thread busy with a piece of a few views.
  const std::int64_t bands = run.job.projections->access() == Access::memory
                                 ? std::clamp<std::int64_t>(pixels >> 16, 1, rows)
                                 : 1;
  const auto load = [&](std::int64_t first_pixel, std::span<float> piece) {
    parallel_for(std::ssize(piece) / pixels * bands, [&](std::int64_t task) {
      throw_if_stopped(run.stop);
      const std::int64_t view = task / bands, band = task % bands;
      const std::int64_t first = rows * band / bands, count = rows * (band + 1) / bands - first;
      read_resampled(run.job, intensity, resampling, views[first_pixel / pixels + view],
                     {static_cast<int>(first), static_cast<int>(count)},
                     piece.subspan(view * pixels + first * columns, count * columns));
    });
  };
  time_reading(run.recorder, *run.job.projections, span,
               [&] { operators.write(to, pixels, load); });
}

void load_volume(Operators& operators, const Job& job, const Volume& volume, Values to) {
  const Index3 size = kernel_grid(job).size;
  operators.write(to, size[0] * size[1],
                  each_unit(size[0] * size[1], [&](std::int64_t k, std::span<float> slice) {
                    for (std::int64_t j = 0; j < size[1]; ++j) {
                      const Index3 first = output_box(job, {.first = {0, j, k}}).first;
                      std::copy_n(&volume.voxels()[volume.offset(0, first[1], first[2])], size[0],
                                  &slice[j * size[0]]);
                    }
                  }));
}

void read_slices(const Job& job, const HeldVolume& volume, std::int64_t first, std::int64_t count,
                 const std::function<void(const Box&, std::vector<float>)>& take) {
  const FieldMask mask(job);
  const Box& wanted = volume.wanted;
  const std::int64_t width = volume.size[0];
  const std::int64_t slice_voxels = width * volume.size[1];
  const Values slices =
      volume.values.subspan((wanted.first[2] + first) * slice_voxels, count * slice_voxels);
  volume.operators.reading(
      slices, slice_voxels)(each_unit(slice_voxels, [&](std::int64_t k, std::span<float> slice) {
    const Box box{{0, 0, first + k}, {wanted.size[0], wanted.size[1], 1}};
    std::vector<float> values(box.voxels());
    for (std::int64_t j = 0; j < box.size[1]; ++j) {
      std::copy_n(&slice[(wanted.first[1] + j) * width + wanted.first[0]], box.size[0],
                  &values[j * box.size[0]]);
    }
    if (job.options.mask) mask.apply(box, values);
    take(box, std::move(values));
  }));
}

void deliver(const RunContext& run, const HeldVolume& volume, VolumeSink& sink) {
  const Box& wanted = volume.wanted;
  const auto timing = run.recorder.time({.stage = Stage::write,
                                         .lane = "writer",
                                         .bytes = wanted.voxels() * std::int64_t{sizeof(float)},
                                         .work = wanted.voxels()});
  read_slices(run.job, volume, 0, wanted.size[2],
              [&](const Box& box, const std::vector<float>& values) {
                throw_if_stopped(run.stop);
                sink.write(output_box(run.job, box), values);
              });
  if (run.events.slab_written) run.events.slab_written({.size = run.job.grid.size});
  sink.commit();
}

}  // namespace feldspar
