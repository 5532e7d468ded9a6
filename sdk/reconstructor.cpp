
#include "recon/base/error.h"
#include "recon/base/version.h"
#include "recon/diagnostics/report/report_files.h"
#include "sdk/internals.h"

namespace feldspar::v1 {
namespace {

Vector public_vector(Vec3 vector) { return {vector.x, vector.y, vector.z}; }

Grid public_grid(const feldspar::Grid& grid) {
  return {.size = grid.size,
          .spacing_mm = public_vector(grid.spacing),
          .origin_mm = public_vector(grid.origin),
          .axes = {public_vector(grid.axes[0]), public_vector(grid.axes[1]),
                   public_vector(grid.axes[2])}};
}

}  // namespace

std::string version() { return std::string(program_version()); }

struct Reconstructor::State {
  feldspar::Reconstructor engine;
  Events events;
  std::optional<RunReport> report;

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
    if (callback) callback({note.severity == Severity::warning, note.id, note.message});
  };
}

Volume Reconstructor::to_memory(const Scan& scan, const Options& options,
                                const std::stop_token& stop) {
  return with_public_errors([&] {
    state_->report.reset();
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
    state_->report.reset();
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

std::string Reconstructor::profile_json() const {
  return state_->report ? report_json(*state_->report) : std::string();
}

}  // namespace feldspar::v1
