#include "recon/methods/iterative/runs.h"

#include <algorithm>
#include <numeric>

#include "recon/base/error.h"
#include "recon/methods/fbp/fdk_run.h"
#include "recon/methods/iterative/problem.h"
#include "recon/methods/iterative/transfers.h"
#include "recon/methods/progress_meter.h"

namespace feldspar {
namespace {

/// The job on the problem's grid, with the voxels in the order that operators keep them.
Job on_grid_of(const Problem& problem, Job job) {
  job.frame = Frame::axis_z;
  job.grid = problem.grid;
  job.options.mask = true;
  return job;
}

std::shared_ptr<Volume> fdk_volume(const RunContext& run, const Job& job) {
  MemorySink sink;
  run_fdk({job, run.survey, run.backend, run.capacity, run.recorder, run.stop, {}}, sink);
  return sink.volume();
}

void iterate(const RunContext& run, const Problem& problem, const Equations& equations) {
  const Options& options = run.job.options;
  const Events& events = run.events;
  const auto solver = options.method == Method::sart
                          ? make_sart(equations, problem.subsets, options)
                          : make_cgls(equations);
  const auto count = static_cast<int>(options.iterations);
  ProgressMeter meter(events, run.recorder, count, 1);
  const auto go_on = [&](double share) {
    throw_if_stopped(run.stop);
    meter.advance(Stage::project, 0, share);
    return !events.finish_early || !events.finish_early();
  };
  for (int number = 1; number <= count && go_on(0); ++number) {
    Iteration iteration{.number = number, .count = count, .residual = solver->iterate(go_on)};
    if (!events.iteration) continue;
    read_slices(run.job, equations, problem.wanted, problem.wanted.size[2] / 2, 1,
                [&](const Box& box, const std::vector<float>& values) {
                  const Box place = output_box(run.job, box);
                  Grid grid = run.job.grid;
                  grid.size = place.size;
                  grid.origin = run.job.grid.position(0, place.first[1], place.first[2]);
                  const auto slice = std::make_shared<Volume>(grid);
                  std::ranges::copy(values, slice->voxels().begin());
                  iteration.middle_slice = slice;
                });
    events.iteration(iteration);
  }
}

constexpr int streamed_views = 16;

}  // namespace

double ProjectedView::residual() const {
  double squares = 0;
  for (std::size_t i = 0; i < measured.size(); ++i)
    squares += std::pow(measured[i] - computed[i], 2);
  return std::sqrt(squares / static_cast<double>(measured.size()));
}

void run_iterative(const RunContext& run, VolumeSink& sink) {
  const Problem problem(run.job);
  const Plan plan = plan_iterations(run.job, problem, run.capacity);
  run.recorder.edit([&](Profile& profile) { profile.gpu_bytes = plan.device_bytes; });
  const Job grown = on_grid_of(problem, run.job);
  std::shared_ptr<Volume> start =
      run.job.options.start == Start::fdk ? fdk_volume(run, grown) : nullptr;

  const SystemMatrix system(problem.geometry, problem.grid);
  const auto operators = run.backend.start_operators(system, run.recorder, run.stop);
  const Equations equations{*operators, system,
                            operators->allocate(system.view_pixels() * system.all_views().count),
                            operators->allocate(system.voxels())};
  sink.begin(run.job.grid);
  if (start) load_volume(*operators, grown, *start, equations.volume);
  start.reset();
  load_views(run, Intensity(run.job, run.survey), *operators, problem.source_views, problem.rows,
             equations.measured);
  iterate(run, problem, equations);
  deliver(run, equations, problem.wanted, sink);
}

void run_backprojection(const RunContext& run, VolumeSink& sink) {
  const Grid grid = kernel_grid(run.job);
  const SystemMatrix system(run.job.geometry, grid);
  check_fit(grid, 1, 2 * system.view_pixels() * streamed_views, run.capacity);
  const auto operators = run.backend.start_operators(system, run.recorder, run.stop);
  const Equations equations{*operators, system,
                            operators->allocate(system.view_pixels() * streamed_views),
                            operators->allocate(system.voxels())};
  sink.begin(run.job.grid);
  const Intensity intensity(run.job, run.survey);
  ProgressMeter meter(run.events, run.recorder, system.all_views().count, 1);
  in_parts(system.all_views(), streamed_views, [&](ViewRange batch) {
    std::vector<int> views(batch.count);
    std::iota(views.begin(), views.end(), batch.first);
    const Values pixels = equations.measured.first(batch.count * system.view_pixels());
    load_views(run, intensity, *operators, views, {0, system.rows}, pixels);
    operators->backproject(pixels, batch, {}, equations.volume);
    meter.advance(Stage::backproject, 0, batch.count);
  });
  deliver(run, equations, {.size = grid.size}, sink);
}

void run_projection(const RunContext& run, const Volume& volume, const ProjectionRequest& wanted) {
  const Grid grid = kernel_grid(run.job);
  const SystemMatrix system(run.job.geometry, grid);
  const ViewRange views = wanted.only_view ? ViewRange{*wanted.only_view, 1} : system.all_views();
  if (views.first < 0 || views.end() > system.all_views().count) {
    throw input_error("The scan has no such view.", "Choose one of the views that it has.");
  }
  std::optional<Intensity> intensity;
  if (wanted.with_measured) intensity.emplace(run.job, run.survey);
  const auto consume = [&](int view, std::span<const float> computed) {
    const Image measured =
        intensity ? intensity->line_integrals(read_image(*run.job.projections, view), view)
                  : Image{};
    wanted.take({view, system.columns, system.rows, computed, measured.pixels});
  };
  const std::int64_t view_pixels = system.view_pixels();
  check_fit(grid, run.capacity.separate_device_memory ? 3 : 1, 2 * view_pixels * streamed_views,
            run.capacity);
  const auto operators = run.backend.start_operators(system, run.recorder, run.stop);
  const Values voxels = operators->allocate(system.voxels());
  std::array buffers{operators->allocate(view_pixels * streamed_views),
                     operators->allocate(view_pixels * streamed_views)};
  load_volume(*operators, run.job, volume, voxels);

  ProgressMeter meter(run.events, run.recorder, views.count, 1);
  // A batch is handed on while the next is projected.
  std::function<void()> hand_on = [] {};
  in_parts(views, streamed_views, [&](ViewRange batch) {
    throw_if_stopped(run.stop);
    std::swap(buffers[0], buffers[1]);
    const Values pixels = buffers[0].first(batch.count * view_pixels);
    operators->project(voxels, batch, pixels, Operators::Interpolation::quickest);
    hand_on();
    hand_on = [&, batch, read = operators->reading(pixels, view_pixels)] {
      read(each_unit(view_pixels, [&](std::int64_t i, std::span<float> view) {
        consume(batch.first + static_cast<int>(i), view);
      }));
      meter.advance(Stage::project, 0, batch.count);
    };
  });
  hand_on();
}

}  // namespace feldspar
