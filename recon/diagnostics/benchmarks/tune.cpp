#include "recon/diagnostics/benchmarks/tune.h"

#include <fmt/format.h>

#include <algorithm>

#include "recon/base/recorder.h"
#include "recon/cuda/device/card_choice.h"
#include "recon/engine/reconstructor.h"
#include "recon/engine/tuning_store.h"
#include "recon/geometry/circular.h"
#include "recon/simulate/phantom.h"

namespace feldspar {
namespace {

constexpr double time_limit_s = 25;
// Timing noise must not unseat a default.
constexpr double least_gain = 0.02;

/// Keeps the middle slice and drops the rest.
class MiddleSlice final : public VolumeSink {
 public:
  void begin(const Grid& grid) override {
    k_ = grid.size[2] / 2;
    values.resize(grid.size[0] * grid.size[1]);
  }
  void write(const Box& box, std::span<const float> rows) override {
    if (box.first[2] == k_) std::ranges::copy(rows, &values[box.first[1] * box.size[0]]);
  }
  void commit() override {}

  std::vector<float> values;

 private:
  std::int64_t k_ = 0;
};

/// Large enough to fill a card, with an answer from the CPU to check every variant against.
class TrialScan {
 public:
  TrialScan(double pixels_per_voxel, double tilt_deg) {
    constexpr int columns = 1024;
    constexpr double pixel_mm = 400.0 / columns;
    scan_ = simulated_scan(demo_phantom(100),
                           circular_geometry({.source_to_axis_mm = 1000,
                                              .source_to_detector_mm = 1500,
                                              .pixel_mm = {pixel_mm, pixel_mm},
                                              .columns = columns,
                                              .rows = 320,
                                              .angles_deg = even_angles_deg(128, 360),
                                              .tilt_deg = tilt_deg}));
    const double voxel_mm = pixels_per_voxel * pixel_mm / 1.5;
    const auto side = static_cast<std::int64_t>(columns / pixels_per_voxel);
    const Grid grid = centred_grid({side, side, side / 4}, {voxel_mm, voxel_mm, voxel_mm});
    Grid slice = grid;
    slice.size[2] = 1;
    slice.origin = grid.position(0, 0, std::floor(grid.size[2] / 2.0));
    set_grid(options_, slice);
    Reconstructor().run(scan_, options_, expected_);
    set_grid(options_, grid);
    options_.backend = BackendChoice::cuda;
  }

  void measure(TuningTrial& trial, const std::stop_token& stop) const {
    try {
      Reconstructor reconstructor({.gpu_tuning = trial.tuning});
      MiddleSlice slice;
      // The first run loads the kernels and raises the clocks.
      reconstructor.run(scan_, options_, slice, stop);
      const Profile profile = reconstructor.run(scan_, options_, slice, stop);
      trial.kernel = profile.kernel;
      for (const Stage stage : {Stage::preprocess, Stage::ramp, Stage::backproject}) {
        trial.seconds += profile.total(stage).busy_s;
      }
      const auto agrees = [](float a, float b) {
        return std::abs(a - b) < 0.01 * water_attenuation;
      };
      if (!std::ranges::equal(slice.values, expected_.values, agrees))
        trial.failure = "Its result differs from the CPU's.";
    } catch (const Error& error) {
      throw_if_stopped(stop);
      trial.failure = error.what();
    }
  }

 private:
  Scan scan_;
  Options options_{.mask = false, .backend = BackendChoice::cpu};
  MiddleSlice expected_;
};

struct Setting {
  int GpuTuning::* member;
  std::vector<int> values;
};

}  // namespace

TuningResult search_tuning(const CudaDevice& card,
                           const std::function<void(TuningTrial&)>& measure) {
  const double began_s = now_s();
  TuningResult result{.device = card.name, .best = default_tuning(card)};

  const auto improve = [&](const char* problem, const std::vector<Setting>& settings) {
    const auto tried = [&](const GpuTuning& tuning) {
      result.trials.push_back({.problem = problem, .tuning = tuning});
      measure(result.trials.back());
      return result.trials.back();
    };
    TuningTrial best = tried(result.best);
    for (const auto& [member, values] : settings) {
      const GpuTuning start = best.tuning;
      for (const int value : values) {
        if (value == start.*member || now_s() - began_s > time_limit_s) continue;
        GpuTuning tuning = start;
        tuning.*member = value;
        const TuningTrial trial = tried(tuning);
        // Tiles that do not fit give way to shorter ones, and then noise alone would choose them.
        if (member == &GpuTuning::tile_slices && trial.kernel == best.kernel) continue;
        const bool better =
            !best.failure.empty() || trial.seconds < (1 - least_gain) * best.seconds;
        if (trial.failure.empty() && better) best = trial;
      }
    }
    if (!best.failure.empty()) {
      throw machine_error(fmt::format("No kernel works on the {}. {}", result.device, best.failure),
                          "Run feldspar doctor, or use --backend cpu.");
    }
    result.best = best.tuning;
  };
  improve("tilted", {{&GpuTuning::texture_slices, {8, 16, 32}},
                     {&GpuTuning::texture_block_width, {4, 8, 16, 32}}});
  improve("upright", {{&GpuTuning::tile_slices, {64, 32, 0}},
                      {&GpuTuning::batch_views, {64, 32, 16}},
                      {&GpuTuning::filter_mebibytes, {4, 16, 32, 64}}});
  result.seconds = now_s() - began_s;
  return result;
}

TuningResult tune_gpu(const std::stop_token& stop,
                      const std::function<void(const TuningTrial&)>& on_trial) {
  const CudaStatus& status = cuda_status();
  if (status.explanation) throw Error(*status.explanation);
  std::optional<TrialScan> tilted;
  std::optional<TrialScan> upright;
  TuningResult result = search_tuning(*status.chosen_device(), [&](TuningTrial& trial) {
    const bool tilts = trial.problem == "tilted";
    std::optional<TrialScan>& problem = tilts ? tilted : upright;
    if (!problem) problem.emplace(tilts ? 2 : 1, tilts ? 1 : 0);
    problem->measure(trial, stop);
    if (on_trial) on_trial(trial);
  });
  save_tuning(current_tuning_key(), result.best);
  return result;
}

}  // namespace feldspar
