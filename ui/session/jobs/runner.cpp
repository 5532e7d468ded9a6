#include "ui/session/jobs/runner.h"

#include "recon/base/error.h"
#include "recon/base/os/system.h"
#include "recon/base/text.h"
#include "recon/io/volumes/volume_reader.h"
#include "recon/run/run.h"
#include "ui/kit/qt_text.h"
#include "ui/session/jobs/aligned_grid.h"

namespace feldspar {
namespace {

constexpr int slabs_to_watch = 6;

std::shared_ptr<Reconstructor> make_engine() {
  return std::make_shared<Reconstructor>(Reconstructor::Settings{.least_slabs = slabs_to_watch});
}

/// A MemorySink that hands over its volume as soon as there is one.
class WatchedSink final : public VolumeSink {
 public:
  using Begun = std::function<void(const std::shared_ptr<const Volume>&)>;

  WatchedSink(const Options& options, Begun begun) : options_(options), begun_(std::move(begun)) {}

  void begin(const Grid& grid) override {
    if (!fits_in_memory(grid, options_)) {
      throw machine_error(
          "The volume (" + bytes_text(grid.voxels() * 4) + ") is too large for memory.",
          "Choose Reconstruct to File, a smaller region or larger voxels, or remove earlier "
          "results.")
          .with_id("volume-too-large");
    }
    memory_.begin(grid);
    begun_(memory_.volume());
  }
  void write(const Box& box, std::span<const float> values) override { memory_.write(box, values); }
  void commit() override { memory_.commit(); }

 private:
  const Options& options_;
  Begun begun_;
  MemorySink memory_;
};

/// A callback for the run's threads that sends `signal` from the runner's.
template <typename Value>
auto relay(Runner* runner, void (Runner::*signal)(const Value&), const Worker::Context& context) {
  return [=](const Value& value) { context.post([=] { Q_EMIT(runner->*signal)(value); }); };
}

}  // namespace

bool fits_in_memory(const Grid& grid, const Options& options) {
  return grid.voxels() * 4 <= volume_memory_bytes(options.memory_limit_bytes);
}

Runner::Runner(QObject* parent) : QObject(parent), reconstructor_(make_engine()) {
  connect(&worker_, &Worker::busy_changed, this, &Runner::busy_changed);
  // Pinning memory stalls other calls to the driver, and so would make a dragged preview stutter.
  pause_.setSingleShot(true);
  pause_.setInterval(300);
  connect(&pause_, &QTimer::timeout, this, &Runner::start_warming);
}

Runner::~Runner() = default;

void Runner::warm_up(const std::shared_ptr<const Job>& job) {
  next_job_ = job;
  pause_.start();
}

void Runner::start_warming() {
  const std::shared_ptr<const Job> job = next_job_.lock();
  if (!job || busy()) return;
  // What fails here fails again in the run, which reports it.
  warmer_.start(
      [engine = reconstructor_, job](const std::stop_token&) {
        engine->warm_up(*job);
        return true;
      },
      [](bool) {});
}

void Runner::renew_engine() {
  reconstructor_ = make_engine();
  start_warming();
}

void Runner::start(const RunRequest& request) {
  finish_early_ = false;
  live_ = request.live.has_value();
  worker_.start(
      [this, engine = reconstructor_, request](const Worker::Context& context) {
        const auto work = [&] { return run(*engine, request, context); };
        return request.around ? request.around(work) : work();
      },
      [this](const Result& result) { Q_EMIT finished(result); },
      [this](const Failure& failure) { Q_EMIT failed(failure); });
}

Result Runner::run(Reconstructor& engine, const RunRequest& request,
                   const Worker::Context& context) {
  OpenedScan opened = request.open();
  std::optional<LiveScan> live;
  if (request.live) {
    live.emplace(opened.recipe.scan, opened.recipe.options, *request.live, context.stop);
    // The scanner may have written the folder's recipe by now.
    opened = {live->scan(), request.open().recipe};
  }
  const Frame frame = opened.scan.frame;
  relay(this, &Runner::began, context)(opened.recipe);
  Result result{.name = scan_name(opened.recipe.scan), .frame = frame};
  WatchedSink memory(opened.recipe.options, [&](const std::shared_ptr<const Volume>& volume) {
    result.volume = volume;
    context.post([this, volume, frame] { Q_EMIT volume_begun(volume, frame); });
  });
  Request whole{.scan = opened.scan,
                .recipe = opened.recipe,
                .sink = &memory,
                .live = live ? &*live : nullptr};
  whole.events.forming = [&](const std::shared_ptr<const Volume>& volume) {
    context.post([this, volume, frame] { Q_EMIT forming(volume, frame); });
  };
  whole.events.note = relay(this, &Runner::noted, context);
  whole.events.progress = relay(this, &Runner::progressed, context);
  whole.events.iteration = [&](const Iteration& iteration) {
    context.post([this, iteration, frame] { Q_EMIT iterated(iteration, frame); });
  };
  whole.events.finish_early = [this] { return finish_early_.load(); };
  whole.reported = [&](const RunReport& report, bool finished) {
    context.post([this, report, finished] { Q_EMIT profiled(report, finished); });
  };
  if (request.output) {
    whole.file = result.file = request.output();
    relay(this, &Runner::writing, context)(result.file);
  } else {
    whole.events.slab_written = relay(this, &Runner::box_filled, context);
  }

  const Outcome outcome = feldspar::run(engine, whole, context);
  result.profile = outcome.report.profile;
  result.recipe = outcome.recipe;
  result.warnings = qt_texts(outcome.recipe.warnings);
  result.inspection.alignment = first_alignment(result);
  // Or each thread's heap would creep up over a day of runs.
  release_free_memory();
  return result;
}

}  // namespace feldspar
