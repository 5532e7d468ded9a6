#include "recon/methods/iterative/iteration.h"

#include <fmt/format.h>

#include "recon/base/error.h"
#include "recon/base/text.h"
#include "recon/methods/fbp/fdk_run.h"
#include "recon/methods/field_mask.h"
#include "recon/methods/iterative/paged_operators.h"
#include "recon/methods/iterative/staging.h"
#include "recon/methods/iterative/transfers.h"
#include "recon/methods/progress_meter.h"
#include "recon/options/option_binding.h"

namespace feldspar {
namespace {

enum class Start { zero, fdk };

struct IterationOptions {
  std::optional<std::int64_t> iterations;
  Start start = Start::zero;

  bool operator==(const IterationOptions&) const = default;
};

int iterations_of(const Job& job, const Algorithm& algorithm) {
  return static_cast<int>(
      job.options.of<IterationOptions>().iterations.value_or(algorithm.iterations));
}

Plan plan_iterations(const Job& job, const Algorithm& algorithm, const Capacity& capacity) {
  const Staging staging(job, algorithm);
  Plan plan{.slabs = {{.slices = staging.problem.wanted.size[2], .rows = staging.problem.rows}},
            .slabs_if_unlimited = 1};
  const auto add = [&](const Problem& problem) {
    const Lodging lodging = lodging_of(job, problem, algorithm, capacity);
    plan.host_bytes = std::max(plan.host_bytes, lodging.host_bytes);
    plan.device_bytes = std::max(plan.device_bytes, lodging.device_bytes);
    const double view_pixels = 1.0 * problem.geometry.columns * problem.geometry.rows;
    const double samples = static_cast<double>(problem.source_views.size()) *
                           (view_pixels * problem.grid.size[0] + problem.grid.voxels());
    plan.estimated_s +=
        iterations_of(job, algorithm) * algorithm.slowness * samples / capacity.updates_per_s;
  };
  add(staging.problem);
  if (staging.coarse_job) add(Problem(*staging.coarse_job, algorithm));
  return plan;
}

/// The job on the problem's grid, with the voxels in the order that operators keep them.
Job on_grid_of(const Problem& problem, Job job) {
  job.frame = Frame::axis_z;
  job.axis = {};
  job.grid = problem.grid;
  job.options.mask = true;
  // Iterations would magnify its errors.
  job.options.edit<BackprojectionOptions>().precision = Precision::exact;
  return job;
}

std::shared_ptr<Volume> fdk_volume(const RunContext& run, const Job& job) {
  MemorySink sink;
  run_fdk({job, run.survey, run.backend, run.capacity, run.recorder, run.stop, {}}, sink);
  // Zeros would be a worse start.
  fill_past_ends(*sink.volume());
  return sink.volume();
}

/// One problem in a back end's memory.
class Solving {
 public:
  /// `around` is the rest of the object, if the problem is a region of it.
  Solving(const RunContext& run, const Problem& problem, const Algorithm& algorithm,
          const Volume* around)
      : run_(run),
        problem_(problem),
        algorithm_(algorithm),
        lodging_(lodging_of(run.job, problem, algorithm, run.capacity)) {
    run.recorder.edit([&](Profile& profile) { profile.gpu_bytes = lodging_.device_bytes; });
    const Job grown = on_grid_of(problem, run.job);
    const bool from_fdk = algorithm.starts_from_fdk
                              ? run.job.coverage.path != Path::free
                              : run.job.options.of<IterationOptions>().start == Start::fdk;
    std::shared_ptr<Volume> start = around != nullptr ? interpolated(*around, problem.grid)
                                    : from_fdk        ? fdk_volume(run, grown)
                                                      : nullptr;
    device_ = run.backend.start_operators(run.recorder, run.stop);
    if (lodging_.paged_voxels > 0)
      paged_ = paged_operators(*device_, lodging_.staged_views, run.recorder);
    const Geometry& geometry = problem.geometry;
    projector_ = projector_for(problem.grid);
    measured_ = operators().allocate(std::ssize(geometry.views) * geometry.columns * geometry.rows);
    volume_ = operators().allocate(problem.grid.voxels());
    if (start) load_volume(operators(), grown, *start, volume_.values);
    start.reset();
    load_views(run, Intensity(run.job, run.survey), operators(), problem.source_views,
               {problem.across, problem.down}, measured_.values);
    if (around != nullptr) take_out(*around);
  }

  HeldVolume result() const {
    return {operators(), volume_.values, problem_.grid.size, problem_.wanted};
  }

  /// With all of the problem's voxels.
  Volume whole_volume() const {
    Volume volume(problem_.grid);
    operators().reading(volume_.values, 1)([&](std::int64_t first, std::span<float> piece) {
      std::ranges::copy(piece, &volume.voxels()[first]);
    });
    return volume;
  }

  void iterate(StateKeeper* keeper) {
    const Events& events = run_.events;
    const int count = iterations_of(run_.job, algorithm_);
    const std::unique_ptr<Solver> solver = algorithm_.start(equations());
    const std::optional<File> kept = keeper != nullptr ? keeper->kept_state() : std::nullopt;
    int done = kept ? read_state(*kept, operators(), solver->state()) : 0;
    ProgressMeter meter(events, run_.recorder, count, 1);
    meter.count_also([done] { return done; });
    if (kept)
      meter.note({Severity::info, "resumed", fmt::format("Resuming after iteration {}.", done)});
    if (paged_) {
      meter.note(
          {Severity::info, "paged",
           "The problem does not fit the GPU's memory, so it is kept in the computer's and sent "
           "to the card in parts. That is slower, with the same result."});
    }
    bool going = true;
    const auto go_on = [&](double share) {
      throw_if_stopped(run_.stop);
      meter.advance(Stage::project, 0, share);
      return going = !events.finish_early || !events.finish_early();
    };
    keep_at_s_ = now_s() + keeping_interval_s(solver->state());
    while (done < count && solver->converged() != true && go_on(0)) {
      const double residual = solver->iterate(go_on);
      report({.number = ++done, .count = count, .residual = residual});
      if (keeper != nullptr && going && done < count && solver->converged() != true)
        keep(*keeper, solver->state(), done);
    }
    if (const std::optional<Note> note = solver->note()) meter.note(*note);
    if (const std::optional<bool> converged = solver->converged()) {
      meter.note({Severity::info, "convergence",
                  *converged
                      ? fmt::format("It converged in {}.", with_noun(done, "iteration"))
                      : fmt::format("It still changed after {}; raise --iterations to go on.",
                                    with_noun(done, "iteration"))});
    }
  }

 private:
  Operators& operators() const { return paged_ ? *paged_ : *device_; }

  std::unique_ptr<Projector> projector_for(const Grid& grid) const {
    return tiled_projector(operators(), problem_.geometry, grid,
                           paged_ ? lodging_.paged_voxels : most_tile_voxels);
  }

  Equations equations() const {
    Equations result{operators(),
                     *projector_,
                     whole_projector_ ? *whole_projector_ : *projector_,
                     run_,
                     problem_,
                     measured_.values,
                     shadows_.values,
                     volume_.values};
    // Every call sends all tiles to the card.
    if (paged_ && lodging_.paged_voxels < problem_.grid.voxels())
      result.views_at_once =
          std::max(result.views_at_once, static_cast<int>(problem_.source_views.size() / 8));
    return result;
  }

  /// Leaves the views as if the region stood alone, with what the coarse volume does not explain.
  void take_out(const Volume& around) {
    if (algorithm_.needs_shadows) {
      shadows_ = operators().allocate(std::ssize(measured_.values));
      operators().axpby(1, measured_.values, 0, shadows_.values);
    }
    whole_projector_ = projector_for(around.grid());
    const Buffer coarse = operators().allocate(around.grid().voxels());
    operators().write(coarse.values, 1, [&](std::int64_t first, std::span<float> piece) {
      std::copy_n(&around.voxels()[first], piece.size(), piece.begin());
    });
    const Equations all = equations();
    const Buffer part = operators().allocate(all.view_pixels() * problem_.subsets.front().count);
    const auto add = [&](float sign, Projector& projector, Values volume) {
      for (const ViewRange views : problem_.subsets) {
        throw_if_stopped(run_.stop);
        const Values pixels = part.values.first(views.count * all.view_pixels());
        projector.forward(volume, views, pixels);
        operators().axpby(sign, pixels, 1, all.views_of(measured_.values, views));
      }
    };
    add(-1, *whole_projector_, coarse.values);
    add(1, *projector_, volume_.values);
  }

  /// Keeping takes a twentieth of the time, on a disk that writes 500 MB a second.
  static double keeping_interval_s(const SolverState& state) {
    double bytes = 0;
    for (const Values buffer : state.buffers) bytes += static_cast<double>(buffer.size_bytes());
    return std::max(1.0, 20 * bytes / 5e8);
  }

  void keep(StateKeeper& keeper, const SolverState& state, int iterations) {
    const double began_s = now_s();
    if (began_s < keep_at_s_) return;
    const auto timing = run_.recorder.time({.stage = Stage::write, .lane = "writer"});
    keeper.keep_state([&](const File& file) { write_state(file, operators(), state, iterations); });
    keep_at_s_ = now_s() + std::max(keeping_interval_s(state), 20 * (now_s() - began_s));
  }

  void report(Iteration iteration) const {
    if (!run_.events.iteration) return;
    const Job& job = run_.job;
    read_slices(job, result(), problem_.wanted.size[2] / 2, 1,
                [&](const Box& box, const std::vector<float>& values) {
                  const Box place = output_box(job, box);
                  Grid grid = job.grid;
                  grid.size = place.size;
                  grid.origin = job.grid.position(0, place.first[1], place.first[2]);
                  const auto slice = std::make_shared<Volume>(grid);
                  std::ranges::copy(values, slice->voxels().begin());
                  iteration.middle_slice = slice;
                });
    run_.events.iteration(iteration);
  }

  const RunContext& run_;
  const Problem& problem_;
  const Algorithm& algorithm_;
  Lodging lodging_;
  std::unique_ptr<Operators> device_, paged_;
  std::unique_ptr<Projector> projector_, whole_projector_;
  Buffer measured_, shadows_, volume_;
  double keep_at_s_ = 0;
};

Volume coarse_volume(const RunContext& run, const Job& job, const Algorithm& algorithm) {
  const Events silent;
  const RunContext coarse{job,          run.survey, run.backend, run.capacity,
                          run.recorder, run.stop,   silent};
  const Problem problem(job, algorithm);
  Solving solving(coarse, problem, algorithm, nullptr);
  solving.iterate(nullptr);
  return solving.whole_volume();
}

void run_iterative(const RunContext& run, const Algorithm& algorithm, VolumeSink& sink) {
  plan_iterations(run.job, algorithm, run.capacity);
  const Staging staging(run.job, algorithm);
  sink.begin(run.job.grid);
  std::optional<Volume> around;
  if (staging.coarse_job) around = coarse_volume(run, *staging.coarse_job, algorithm);
  Solving solving(run, staging.problem, algorithm, around ? &*around : nullptr);
  solving.iterate(sink.keeper());
  deliver(run, solving.result(), sink);
}

}  // namespace

Method iterative_method(std::string_view name, Algorithm (*algorithm)(const Options&),
                        OptionSpecs options) {
  return {.name = name,
          .plan =
              [algorithm](const Job& job, const Capacity& capacity) {
                return plan_iterations(job, algorithm(job.options), capacity);
              },
          .run = [algorithm](
                     const RunContext& run,
                     VolumeSink& sink) { run_iterative(run, algorithm(run.job.options), sink); },
          .options = std::move(options)};
}

OptionSpecs iteration_options() {
  return in_group(
      "method",
      {option(&IterationOptions::iterations, "iterations", "Iterations",
              "The number of iterations, each of which uses all views. Default: 10 for sart and "
              "cgls; pwls goes on until it has converged, up to 40.",
              {.minimum = 1, .maximum = 10'000, .usual = "10"}),
       option(&IterationOptions::start, "start", "Start from",
              "The first guess of sart and cgls: an empty volume, or the FDK reconstruction.",
              {.choices = {"zero", "fdk"}})});
}

}  // namespace feldspar
