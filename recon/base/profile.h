#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "recon/base/note.h"

namespace feldspar {

enum class Stage {
  // Once a run, or once a process.
  context,
  kernel_load,  ///< Includes the driver's JIT compilation, where there is any.
  fft_plans,
  allocate,
  survey,
  align,
  corrections,  ///< Working them out; they are applied in `filter` and `preprocess`.
  weights,
  self_check,
  // The pipeline.
  read,
  filter,  ///< What changes images on the CPU as they are read. Each has a row of its own.
  upload,
  preprocess,  ///< Dark, flat, logarithm and weights, fused.
  ramp,
  // The steps of those two, which a detailed profile has instead.
  flat_log,
  pixel_corrections,
  weighting,
  ramp_fft,
  ramp_response,
  ramp_store,
  // The pipeline goes on.
  project,
  backproject,
  update,  ///< An iterative method's arithmetic on whole volumes and projections.
  download,
  write,
};

std::string_view stage_name(Stage stage);
/// The stage that a step of the detailed profile is part of; any other stage is its own.
Stage fused_stage(Stage stage);

/// One stretch of work. Spans of one lane do not overlap.
struct Span {
  Stage stage = Stage::read;
  std::string lane;    ///< A thread with its pool, or a GPU stream.
  double start_s = 0;  ///< Since the run began.
  double duration_s = 0;
  std::int64_t bytes = 0;
  std::int64_t work = 0;  ///< Pixels, or for backprojection voxels times views.
  std::string filter;     ///< Which one, in Stage::filter.

  std::string_view name() const { return filter.empty() ? stage_name(stage) : filter; }
};

struct StageTotal {
  Stage stage = Stage::read;
  std::int64_t calls = 0;
  double busy_s = 0;
  std::int64_t bytes = 0;
  std::int64_t work = 0;
  /// The buffers that it works in.
  std::int64_t host_bytes = 0;
  std::int64_t gpu_bytes = 0;
  std::string filter;

  std::string_view name() const { return filter.empty() ? stage_name(stage) : filter; }
  /// It worked a correction out, and did not filter with it.
  bool is_search() const { return filter.ends_with(" estimate"); }
  /// Its calls, time, bytes and work.
  void add(const StageTotal& part);
};

struct Workload {
  int columns = 0, rows = 0, views = 0;
  std::int64_t voxels = 0;
  int slabs = 0;
  /// The number of slabs that the plan would have had with memory to spare.
  int slabs_if_unlimited = 0;
};

/// What checking a volume against its own data has found.
struct SelfCheck {
  std::string result;               ///< "ok" or "doubtful".
  std::vector<std::string> causes;  ///< The likeliest first.
  std::string advice;
  /// From 0 to 1; empty where it could not be measured.
  std::optional<double> opposite_misfit, residual;
};

/// The record of one run, whole or failed.
struct Profile {
  std::string backend;          ///< "cuda" or "cpu".
  std::string device;           ///< The GPU's name, or the CPU's vector instructions.
  std::string kernel;           ///< The backprojection kernel that was chosen.
  std::string fallback_reason;  ///< Why `auto` did not use a GPU.
  std::string error;            ///< Empty unless the run failed.
  int threads = 0;
  double wall_s = 0;
  Workload workload;
  std::int64_t peak_host_bytes = 0;  ///< Of the whole process.
  std::int64_t gpu_bytes = 0;
  std::vector<StageTotal> stages;
  std::vector<Span> spans;
  Notes notes;
  std::optional<SelfCheck> self_check;

  /// All zero for a stage that did not run. Filters are added up.
  StageTotal total(Stage stage) const;
  /// Enters the row if it is new.
  StageTotal& row(Stage stage, const std::string& filter = {});
};

}  // namespace feldspar
