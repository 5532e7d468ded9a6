#pragma once

#include <QObject>
#include <QTimer>
#include <atomic>
#include <functional>

#include "recon/diagnostics/report/run_report.h"
#include "recon/io/live_scan.h"
#include "recon/methods/events.h"
#include "ui/kit/worker.h"
#include "ui/session/jobs/input.h"

namespace feldspar {

struct Job;
class Reconstructor;

struct RunRequest {
  /// Called on the worker's thread, so it may read files.
  std::function<OpenedScan()> open;
  /// Gives the file to write, on the same thread. Without it the volume stays in memory.
  std::function<std::filesystem::path()> output;
  /// If the scan is still being written. `open` then gives its recipe alone.
  std::optional<Liveness> live;
  /// Is given the run to do, on the same thread, and may answer for it or record how it ends.
  std::function<Result(const std::function<Result()>& run)> around;
};

/// A reconstruction straight to disk: all that it takes to start it, or to take it up again.
struct FileRun {
  Recipe recipe;
  std::filesystem::path file;

  bool operator==(const FileRun&) const = default;
};

/// Whether a volume can be held in memory beside the run that makes it.
bool fits_in_memory(const Grid& grid, const Options& options);

/// Runs one reconstruction at a time. Each ends in finished() or failed().
class Runner : public QObject {
  Q_OBJECT

 public:
  explicit Runner(QObject* parent = nullptr);
  ~Runner() override;

  void start(const RunRequest& request);
  /// Has the GPU made ready for this job in the background, once no other has come for a moment.
  void warm_up(const std::shared_ptr<const Job>& job);

  /// Has the next run start afresh, with the tuning that is saved by then.
  void renew_engine();
  void cancel() { worker_.stop(); }
  /// Ends an iterative run with the volume as it stands.
  void finish_early() { finish_early_ = true; }
  bool busy() const { return worker_.busy(); }
  /// Of the last run that was started.
  bool is_live() const { return live_; }

 Q_SIGNALS:
  void busy_changed(bool busy);
  /// The scan is open and the reconstruction begins.
  void began(const feldspar::Recipe& recipe);
  /// Of a run into a file, once that is chosen.
  void writing(const std::filesystem::path& file);
  /// Of a run into memory. Only the boxes that box_filled() names may be read before the end.
  void volume_begun(const std::shared_ptr<const feldspar::Volume>& volume, feldspar::Frame frame);
  /// Of a live scan: the sum of the views so far.
  void forming(const std::shared_ptr<const feldspar::Volume>& volume, feldspar::Frame frame);
  void box_filled(const feldspar::Box& box);
  void progressed(const feldspar::Progress& progress);
  void iterated(const feldspar::Iteration& iteration, feldspar::Frame frame);
  void noted(const feldspar::Note& note);
  /// A few times a second and at the end, also of a run that fails.
  void profiled(const feldspar::RunReport& report, bool finished);
  void finished(const feldspar::Result& result);
  void failed(const feldspar::Failure& failure);

 private:
  Result run(Reconstructor& engine, const RunRequest& request, const Worker::Context& context);

  void start_warming();

  /// Tasks hold on to the one that they began with.
  std::shared_ptr<Reconstructor> reconstructor_;
  std::weak_ptr<const Job> next_job_;
  std::atomic<bool> finish_early_ = false;
  bool live_ = false;
  QTimer pause_;
  Worker warmer_;
  Worker worker_;
};

}  // namespace feldspar
