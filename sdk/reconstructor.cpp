
#include "recon/base/error.h"
#include "recon/base/parallel.h"
#include "recon/base/version.h"
#include "recon/check/scan_faults.h"
#include "recon/diagnostics/report/report_files.h"
#include "recon/engine/arrays/array_ends.h"
#include "recon/engine/arrays/card_fdk.h"
#include "recon/preprocess/intensity.h"
#include "recon/scan/memory_source.h"
#include "sdk/internals.h"

namespace feldspar::v1 {

std::string version() { return std::string(program_version()); }

struct Reconstructor::State {
  feldspar::Reconstructor engine;
  Events events;
  std::optional<RunReport> report;

  /// The last FDK between arrays on a card, which a loop asks for again and again.
  struct Planned {
    Geometry geometry;
    feldspar::Grid grid;
    Options options;
    int card;
    std::unique_ptr<CardFdk> fdk;
  };
  std::optional<Planned> planned;
  bool ran_planned = false;

  void begin() {
    report.reset();
    ran_planned = false;
  }

  void tell(const Notes& notes) const {
    for (const feldspar::Note& note : notes) {
      if (events.note) events.note(note);
    }
  }

  /// Looks at the projections once, as any run does.
  void plan(Planned wanted, const Request& request, const std::stop_token& stop) {
    planned.reset();
    const feldspar::Options& options = request.recipe.options;
    if (!(Internals::has(wanted.options, "self-check") && options.self_check))
      wanted.fdk = CardFdk::plan(request.scan, options);
    if (wanted.fdk) tell(engine.prepare(request.scan, options, stop).notes);
    planned = std::move(wanted);
  }

  void run(Request request, const ArrayView& volume, const std::stop_token& stop) {
    const std::unique_ptr<VolumeSink> sink = array_sink(volume);
    request.sink = sink.get();
    run(std::move(request), stop);
  }

  Outcome run(Request request, const std::stop_token& stop) {
    request.events = events;
    request.reported = [this](const RunReport& latest, bool finished) {
      if (finished) report = latest;
    };
    return feldspar::run(engine, request, stop);
  }
};

Reconstructor::Reconstructor() : state_(std::make_unique<State>()) {}
Reconstructor::~Reconstructor() = default;

void Reconstructor::on_progress(std::function<void(const Progress&)> callback) {
  state_->events.progress = [callback = std::move(callback)](const feldspar::Progress& progress) {
    if (callback) callback({std::min(progress.fraction, 1.0), progress.seconds_left});
  };
}

void Reconstructor::on_note(std::function<void(const Note&)> callback) {
  state_->events.note = [callback = std::move(callback)](const feldspar::Note& note) {
    if (callback) callback(public_note(note));
  };
}

Volume Reconstructor::to_memory(const Scan& scan, const Options& options,
                                const std::stop_token& stop) {
  return with_public_errors([&] {
    state_->begin();
    MemorySink sink;
    Request request = Internals::request(scan, options);
    request.sink = &sink;
    state_->run(request, stop);
    const std::shared_ptr<feldspar::Volume>& volume = sink.volume();
    return Volume{public_grid(volume->grid()), {volume, volume->voxels().data()}};
  });
}

Grid Reconstructor::to_file(const Scan& scan, const std::filesystem::path& output,
                            const Options& options, Existing existing,
                            const std::stop_token& stop) {
  return with_public_errors([&] {
    state_->begin();
    Request request = Internals::request(scan, options);
    request.recipe.output.overwrite = existing == Existing::replace;
    request.recipe.output.resume = existing == Existing::resume;
    // Files show by their times whether they have changed since, and memory does not.
    if (request.recipe.output.resume && Internals::borrows_pixels(scan)) {
      throw input_error("A run cannot be resumed with images from memory.",
                        "Start it again, or save the images and open them as files.");
    }
    if (output.empty())
      throw output_error("The volume's file has no name.", "Give one, with an extension.");
    request.file = output;
    return public_grid(state_->run(request, stop).grid);
  });
}

Grid Reconstructor::grid_of(const Scan& scan, const Options& options, const std::stop_token& stop) {
  return with_public_errors([&] {
    const Request request = Internals::request(scan, options);
    return public_grid(state_->engine.prepare(request.scan, request.recipe.options, stop).grid);
  });
}

void Reconstructor::to_array(const Scan& scan, const Output& volume, const Options& options,
                             const std::stop_token& stop) {
  with_public_errors([&] {
    state_->begin();
    state_->run(Internals::request(scan, options), engine_array(volume), stop);
  });
}

void Reconstructor::to_array(const Input& projections, const Geometry& geometry, const Grid& grid,
                             const Output& volume, const Options& options,
                             const std::stop_token& stop) {
  with_public_errors([&] {
    state_->begin();
    const ArrayView views = engine_array(projections), voxels = engine_array(volume);
    State::Planned wanted{geometry, engine_grid(grid), options, views.card};
    require_shape(views, "projections", geometry.shape(), "view, row, column");
    require_shape(voxels, wanted.grid);
    require_apart(views, voxels);
    const auto request = [&, own_grid = wanted.grid] {
      require_outside(geometry, own_grid);
      Request made = Internals::request(Internals::placed(array_source(views), geometry), options);
      feldspar::Options& own = made.recipe.options;
      set_grid(own, own_grid);
      if (views.card >= 0 && own.devices.empty()) own.devices = std::to_string(views.card);
      return made;
    };
    const std::optional<State::Planned>& planned = state_->planned;
    if (views.card >= 0 && voxels.card == views.card && voxels.is_dense() &&
        !Internals::has(options, "devices")) {
      if (!planned || !Internals::same(planned->geometry, geometry) ||
          planned->grid != wanted.grid || !Internals::same(planned->options, options) ||
          planned->card != views.card)
        state_->plan(std::move(wanted), request(), stop);
      state_->ran_planned = planned->fdk != nullptr;
    }
    if (state_->ran_planned) return planned->fdk->run(views, voxels, stop, state_->events);
    state_->run(request(), voxels, stop);
  });
}

Prepared Reconstructor::prepare(const Scan& scan, const Options& options,
                                const std::stop_token& stop) {
  return with_public_errors([&] {
    const Request request = Internals::request(scan, options);
    const Job job = state_->engine.prepare(request.scan, request.recipe.options, stop);
    state_->tell(job.notes);
    const Intensity intensity(job, state_->engine.survey());
    const auto stack = std::make_shared<MemorySource>(StackLayout{
        job.geometry.columns, job.geometry.rows, static_cast<int>(job.geometry.views.size())});
    parallel_for(stack->layout().views, [&](std::int64_t index) {
      throw_if_stopped(stop);
      const auto view = static_cast<int>(index);
      std::ranges::copy(intensity.line_integrals(read_image(*job.projections, view), view).pixels,
                        stack->pixels<float>(view).begin());
    });
    return Prepared{Internals::geometry(job.geometry),
                    public_grid(kernel_grid(job)),
                    {stack, stack->pixels<float>(0).data()}};
  });
}

std::string Reconstructor::profile_json() const {
  if (state_->ran_planned)
    return report_json({.program_version = version(), .profile = state_->planned->fdk->profile()});
  return state_->report ? report_json(*state_->report) : std::string();
}

}  // namespace feldspar::v1
