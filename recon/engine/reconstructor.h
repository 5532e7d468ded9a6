#pragma once

#include <memory>
#include <stop_token>

#include "recon/methods/events.h"
#include "recon/methods/fbp/plan.h"
#include "recon/methods/gpu_tuning.h"
#include "recon/methods/iterative/runs.h"
#include "recon/preprocess/job.h"
#include "recon/volume/volume_sink.h"

namespace feldspar {

class LiveScan;
struct PixelCounts;

/// The library's one entry. Keep it alive between runs: it owns the GPU context, buffers, FFT
/// plans, surveys and cached rows. Use it from one thread at a time.
class Reconstructor {
 public:
  struct Settings {
    /// Detector rows of a run that fit in this are kept for the next, as previews want.
    std::int64_t row_cache_bytes = 0;
    /// Splits a long run into about this many slabs or more, for a viewer to show as they finish.
    int least_slabs = 1;
    /// Replaces the saved or default tuning.
    std::optional<GpuTuning> gpu_tuning;
  };

  Reconstructor();
  explicit Reconstructor(const Settings& settings);
  ~Reconstructor();

  /// make_job(), after estimating from the projections what is `auto` or unknown. The job's options
  /// hold the estimates as numbers, so they make a recipe that reproduces the result.
  Job prepare(const Scan& scan, const Options& options, const std::stop_token& stop = {});

  /// How run() would split the job on this machine, with its memory and time.
  Plan plan(const Job& job);

  /// Starts the back ends for this job and makes their FFT plans and transfer buffers, so that its
  /// run need not. It alone may be called while another thread uses this object.
  void warm_up(const Job& job);

  /// Begins, fills and commits the sink. A preview is the same call with a thin grid.
  Profile run(const Scan& scan, const Options& options, VolumeSink& sink,
              const std::stop_token& stop = {}, const Events& events = {});

  /// The same for a volume that a user gets: with the self-check, unless the options turn it off.
  Profile run_checked(const Scan& scan, const Options& options, VolumeSink& sink,
                      const std::stop_token& stop = {}, const Events& events = {});

  /// run_checked() of the whole scan. What can be is summed while its views come, and is the result
  /// if nothing that came later changes it.
  Profile run_live(LiveScan& live, const Options& options, VolumeSink& sink,
                   const std::stop_token& stop = {}, const Events& events = {});

  /// Sums the line integrals over all views, with no filter and no weights.
  Profile backproject(const Scan& scan, const Options& options, VolumeSink& sink,
                      const std::stop_token& stop = {}, const Events& events = {});

  /// Projects a volume, in the scan's frame, onto the views of the scan's job.
  Profile project(const Volume& volume, const Scan& scan, Options options,
                  const ProjectionRequest& wanted, const std::stop_token& stop = {},
                  const Events& events = {});

  /// Of the scan that was last prepared.
  const Survey& survey() const;

  /// What the last run found in the pixels that it read.
  const PixelCounts& pixel_counts() const;

  /// Drops the cached rows and surveys, and with them the last scan's files.
  void forget_scan();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace feldspar
