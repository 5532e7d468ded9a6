#include "recon/engine/reconstructor.h"

#include <algorithm>
#include <future>
#include <mutex>

#include "recon/base/gpu_errors.h"
#include "recon/base/os/system.h"
#include "recon/base/parallel.h"
#include "recon/check/scan_faults.h"
#include "recon/check/self_check.h"
#include "recon/engine/backends.h"
#include "recon/engine/identify_run.h"
#include "recon/engine/live_volume.h"
#include "recon/engine/middle_slice.h"
#include "recon/engine/scan_cache.h"
#include "recon/engine/slice_maker.h"
#include "recon/io/scan_files.h"
#include "recon/methods/iterative/runs.h"
#include "recon/methods/method.h"
#include "recon/scan/kept_sources.h"

namespace feldspar {
namespace {

std::int64_t host_budget(const Options& options) {
  return options.memory_limit_bytes ? *options.memory_limit_bytes : available_host_bytes() / 2;
}

Workload workload_of(const Job& job) {
  return {.columns = job.geometry.columns,
          .rows = job.geometry.rows,
          .views = static_cast<int>(job.geometry.views.size()),
          .voxels = job.grid.voxels(),
          .slabs = 1,
          .slabs_if_unlimited = 1};
}

/// The threads that can each work on a whole image, and a copy or two, within half the budget.
int threads_for_images(const Scan& scan, const Options& options) {
  const int threads = allowed_threads(options.threads);
  if (!scan.projections) return threads;
  const StackLayout layout = scan.projections->layout();
  const std::int64_t each = 3 * std::int64_t{sizeof(float)} * layout.columns * layout.rows;
  constexpr std::int64_t allowance = 32 << 20;
  return static_cast<int>(std::clamp<std::int64_t>(
      (host_budget(options) / 2 + allowance) / std::max<std::int64_t>(each, 1), 1, threads));
}

int threads_for(const Scan& scan, const Job& job) {
  const bool whole = job.projections->access() == Access::whole_images;
  return whole ? threads_for_images(scan, job.options) : allowed_threads(job.options.threads);
}

/// Whether three slabs or more would each have every image decoded, or turned, whole.
bool decodes_often(const Scan& scan, const RunContext& run) {
  return scan.projections->access() != Access::memory &&
         run.job.projections->access() == Access::whole_images &&
         make_plan(run.job, run.capacity).slabs.size() > 2;
}

std::string device_names(const std::vector<Processor>& workers) {
  std::string names;
  for (const Processor& worker : workers) {
    names += (names.empty() ? "" : " + ") + worker.backend.device();
  }
  return names;
}

SliceMaker trial_slices(const Scan& scan, const std::stop_token& stop) {
  return [trials = std::make_shared<Reconstructor>(), &scan, stop](const Options& options) {
    return slice_maker(*trials, scan, stop)(options);
  };
}

void announce(const Note& note, Recorder& recorder, const Events& events) {
  bool is_new = false;
  recorder.edit([&](Profile& profile) {
    is_new = std::ranges::count(profile.notes, note) == 0;
    if (is_new) profile.notes.push_back(note);
  });
  if (is_new && events.note) events.note(note);
}

/// Returns what is still to be said.
using Work = std::function<Notes(const RunContext&)>;

}  // namespace

struct Reconstructor::State {
  Settings settings;
  Backends backends{settings.gpu_tuning};
  ScanCache cache{settings.row_cache_bytes, trial_slices};
  PixelCounts pixel_counts;
  std::mutex backends_mutex;

  Job prepare(const Scan& scan, const Options& options, const std::stop_token& stop,
              Recorder& recorder) {
    Job job;
    with_threads(threads_for_images(scan, options),
                 [&] { job = cache.prepare(scan, options, host_budget(options), stop, recorder); });
    const auto timing = recorder.time(Stage::survey);
    note_scan_faults(job, cache.survey());
    if (const std::optional<Note> note =
            method_of(job.options).in_slabs ? sampling_note(job) : std::nullopt)
      job.notes.push_back(*note);
    return job;
  }

  /// Starts the back ends on a thread of its own, since a card takes longer to start than most
  /// scans take to survey.
  std::future<Backends::Choice> start_backends(const Options& options, Recorder& recorder) {
    return std::async(std::launch::async, [this, &options, &recorder] {
      Recorder lanes(recorder, " (start)");
      const std::unique_lock lock = [&] {
        const auto timing = lanes.time(Stage::allocate);  // What is left of a warm_up().
        return std::unique_lock(backends_mutex);
      }();
      return backends.choose(options, lanes);
    });
  }

  Backends::Choice shared_out(Backends::Choice choice, const Options& options, int threads,
                              bool shares_slabs, std::int64_t cached_bytes) const {
    while (!shares_slabs && choice.workers.size() > 1) choice.workers.pop_back();
    const auto count = static_cast<int>(choice.workers.size());
    for (Processor& worker : choice.workers) {
      worker.capacity.host_bytes = (host_budget(options) - cached_bytes) / count;
      worker.capacity.least_slabs = settings.least_slabs;
      worker.capacity.workers = count;
      worker.capacity.threads = std::max(1, threads / count);
    }
    return choice;
  }

  void with_backends(Backends::Choice choice, const Scan& scan, const Job& job,
                     const Survey& survey, const std::stop_token& stop, const Events& events,
                     Recorder& recorder, bool shares_slabs, const Work& work) {
    const auto say = [&](const Note& note) { announce(note, recorder, events); };
    const int threads = threads_for(scan, job);
    const std::scoped_lock lock(backends_mutex);
    const auto [workers, fallback_reason] =
        shared_out(std::move(choice), job.options, threads, shares_slabs, cache.decoded_bytes());
    const auto& [backend, capacity] = workers.front();
    if (!fallback_reason.empty()) {
      say({Severity::warning, "cpu-fallback", "Computing on the CPU. " + fallback_reason});
    }
    recorder.edit([&](Profile& profile) {
      profile.backend = backend.name();
      profile.device = device_names(workers);
      profile.fallback_reason = fallback_reason;
      profile.threads = threads;
      profile.workload = workload_of(job);
    });
    with_threads(threads, [&] {
      std::ranges::for_each(work({job, survey, backend, capacity, recorder, stop, events,
                                  std::span(workers).subspan(1)}),
                            say);
    });
  }

  /// Prepares the job first, and tells of the pixels that the work has read.
  void start(const Scan& scan, const Options& options, const std::stop_token& stop,
             const Events& events, Recorder& recorder, bool shares_slabs, const Work& work) {
    std::future<Backends::Choice> starting = start_backends(options, recorder);
    const Job job = prepare(scan, options, stop, recorder);
    for (const Note& note : job.notes) announce(note, recorder, events);
    with_backends(starting.get(), scan, job, cache.survey(), stop, events, recorder,
                  shares_slabs && method_of(job.options).in_slabs, work);
    pixel_counts = cache.pixel_counts();
    if (const std::optional<Note> note = repair_note(pixel_counts))
      announce(*note, recorder, events);
  }

  Profile profiled(const Scan& scan, const Options& options, const std::stop_token& stop,
                   const Events& events, bool shares_slabs, const Work& work) {
    return profiled(events, [&](Recorder& recorder) {
      start(scan, options, stop, events, recorder, shares_slabs, work);
    });
  }

  Profile profiled(const Events& events, const std::function<void(Recorder&)>& body) {
    Recorder recorder;
    const auto publish = [&] {
      Profile profile = recorder.snapshot();
      if (events.profile) events.profile(profile);
      return profile;
    };
    try {
      body(recorder);
    } catch (const std::exception& error) {
      if (const auto* lost = dynamic_cast<const GpuLost*>(&error)) {
        const std::scoped_lock lock(backends_mutex);
        backends.give_up_cuda(*lost);
      }
      recorder.edit([&](Profile& profile) { profile.error = error.what(); });
      publish();
      throw;
    }
    return publish();
  }

  Notes reconstruct(const Scan& scan, const Method& method, const RunContext& run, VolumeSink& sink,
                    bool checked) const {
    sink.expect([&] {
      RunIdentity identity = identify_run(scan, run.job, run.survey);
      if (!method.in_slabs) identity.slices = 0;
      return identity;
    });
    if (method.in_slabs && has_cheap_slices(run.job))
      sink.foresee([&] { return middle_slice_extremes(method, run); });
    Job job = run.job;
    const bool checks_decode = checked && scan.projections->access() == Access::whole_images;
    if (cache.decoded_bytes() == 0 &&
        (checks_decode || (method.in_slabs && decodes_often(scan, run))))
      job.projections = spilled(job.projections);
    std::optional<SelfChecker> checker;
    std::future<void> testing;
    if (checked) {
      const auto timing = run.recorder.time(Stage::self_check);
      const int threads = threads_for_images(scan, job.options);
      with_threads(threads, [&] { checker.emplace(job, run.survey, sink, run.stop); });
      for (const Note& note : checker->warnings()) announce(note, run.recorder, run.events);
      // A card leaves the processors free for it, but a limit leaves it no memory.
      const bool beside = run.capacity.separate_device_memory && !job.options.memory_limit_bytes;
      const auto test = [&, threads] {
        with_threads(threads, [&] { checker->test_geometry(run.stop); });
      };
      if (beside) {
        testing = std::async(std::launch::async, [&, test] {
          const auto own = run.recorder.time({.stage = Stage::self_check, .lane = "self-check"});
          test();
        });
      } else {
        test();
      }
    }
    method.run(run.of(job), checker ? checker->sink() : sink);
    Notes notes = sink.notes();
    if (checker) {
      if (testing.valid()) testing.get();
      const auto timing = run.recorder.time(Stage::self_check);
      const SelfCheck verdict = checker->verdict();
      run.recorder.edit([&](Profile& profile) { profile.self_check = verdict; });
      notes.push_back(self_check_note(verdict));
    }
    return notes;
  }

  Profile reconstruct(const Scan& scan, const Options& options, VolumeSink& sink,
                      const std::stop_token& stop, const Events& events, bool checked) {
    return profiled(scan, options, stop, events, true, [&](const RunContext& run) {
      return reconstruct(scan, method_of(run.job.options), run, sink, checked);
    });
  }
};

Reconstructor::Reconstructor() : Reconstructor(Settings{}) {}
Reconstructor::Reconstructor(const Settings& settings) : state_(new State{settings}) {}
Reconstructor::~Reconstructor() = default;

Job Reconstructor::prepare(const Scan& scan, const Options& options, const std::stop_token& stop) {
  Recorder unreported;
  return state_->prepare(scan, options, stop, unreported);
}

void Reconstructor::warm_up(const Job& job) {
  const std::scoped_lock lock(state_->backends_mutex);
  Recorder unreported;
  const Method& method = method_of(job.options);
  const int threads = allowed_threads(job.options.threads);
  for (const auto& [backend, capacity] :
       state_
           ->shared_out(state_->backends.choose(job.options, unreported), job.options, threads,
                        method.in_slabs, 0)
           .workers) {
    if (method.in_slabs) backend.warm_up(method.plan(job, capacity), unreported);
  }
}

Plan Reconstructor::plan(const Job& job) {
  const std::scoped_lock lock(state_->backends_mutex);
  Recorder unreported;
  const Method& method = method_of(job.options);
  const auto workers = state_
                           ->shared_out(state_->backends.choose(job.options, unreported),
                                        job.options, allowed_threads(job.options.threads),
                                        method.in_slabs, state_->cache.decoded_bytes())
                           .workers;
  Plan plan = method.plan(job, workers.front().capacity);
  plan.estimated_s /= static_cast<double>(workers.size());
  return plan;
}

Profile Reconstructor::run(const Scan& scan, const Options& options, VolumeSink& sink,
                           const std::stop_token& stop, const Events& events) {
  return state_->reconstruct(scan, options, sink, stop, events, false);
}

Profile Reconstructor::run_checked(const Scan& scan, const Options& options, VolumeSink& sink,
                                   const std::stop_token& stop, const Events& events) {
  return state_->reconstruct(scan, options, sink, stop, events, options.self_check);
}

Profile Reconstructor::run_live(LiveScan& live, const Options& options, VolumeSink& sink,
                                const std::stop_token& stop, const Events& events) {
  return state_->profiled(events, [&](Recorder& recorder) {
    LiveVolume early(live, options, stop,
                     [&](const Note& note) { announce(note, recorder, events); });
    if (const EarlyJob* job = early.job()) {
      state_->with_backends(state_->start_backends(options, recorder).get(), live.scan(),
                            job->job(), job->survey(), stop, events, recorder, false,
                            [&](const RunContext& run) {
                              early.sum(run);
                              return Notes{};
                            });
    }
    const Scan& scan = live.whole();
    state_->start(scan, options, stop, events, recorder, true, [&](const RunContext& run) {
      return state_->reconstruct(scan, early.finish(method_of(run.job.options), run), run, sink,
                                 options.self_check);
    });
  });
}

Profile Reconstructor::backproject(const Scan& scan, const Options& options, VolumeSink& sink,
                                   const std::stop_token& stop, const Events& events) {
  sink.expect([&] { return RunIdentity{.inputs = input_files(scan, options)}; });
  return state_->profiled(scan, options, stop, events, false, [&](const RunContext& run) {
    run_backprojection(run, sink);
    return sink.notes();
  });
}

Profile Reconstructor::project(const Volume& volume, const Scan& scan, Options options,
                               const ProjectionRequest& wanted, const std::stop_token& stop,
                               const Events& events) {
  set_grid(options, volume.grid());
  return state_->profiled(scan, options, stop, events, false, [&](const RunContext& run) {
    run_projection(run, volume, wanted);
    return Notes{};
  });
}

const Survey& Reconstructor::survey() const { return state_->cache.survey(); }

const PixelCounts& Reconstructor::pixel_counts() const { return state_->pixel_counts; }

void Reconstructor::forget_scan() {
  state_->cache = ScanCache(state_->settings.row_cache_bytes, trial_slices);
}

}  // namespace feldspar
