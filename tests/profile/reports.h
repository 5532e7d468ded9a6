#pragma once

#include <algorithm>
#include <functional>

#include "recon/base/recorder.h"
#include "recon/diagnostics/report/run_report.h"

namespace feldspar::testing {

/// The seconds of each stage of a made-up run, and how much work they stand for.
struct Timings {
  double context = 0.3, kernel_load = 0.01;
  double read = 1, upload = 0.4, ramp = 1, backproject = 4, write = 1;
  std::int64_t work_scale = 1;
};

inline Machine sound_machine() {
  const GpuReport gpu{.name = "NVIDIA RTX A4000",
                      .compute_capability = "8.6",
                      .memory_bytes = std::int64_t{16} << 30,
                      .code = "native",
                      .max_clock_mhz = 2000,
                      .max_pcie_generation = 4,
                      .max_pcie_width = 16,
                      .sensors = {.busy_percent = 0},
                      .other_processes = 0};
  return {
      .cpu = {.model = "Some CPU", .threads = 16, .online_threads = 16, .simd = "AVX2"},
      .memory = {.total_bytes = std::int64_t{64} << 30, .available_bytes = std::int64_t{50} << 30},
      .cuda = {.state = CudaState::usable,
               .driver_version = "13.0",
               .driver_release = "580.95",
               .runtime_version = "13.0",
               .compiled_architectures = {"sm_86", "compute_75"},
               .card_fitted = true},
      .gpus = {gpu}};
}

inline constexpr GpuSensors idle_gpu{.clock_mhz = 210,
                                     .pcie_generation = 1,
                                     .pcie_width = 16,
                                     .busy_percent = 0,
                                     .clock_events = 0x1,
                                     .processes = 0};
inline constexpr GpuSensors working_gpu{.clock_mhz = 1900,
                                        .temperature_c = 70,
                                        .pcie_generation = 4,
                                        .pcie_width = 16,
                                        .busy_percent = 100,
                                        .clock_events = 0x4,
                                        .processes = 1};

/// Ten batches, each read and uploaded while the one before is computed, and then the write.
inline RunReport gpu_run(const Timings& timings = {}) {
  constexpr int batches = 10;
  const std::int64_t pixels = 1'000'000'000 * timings.work_scale;
  Recorder recorder;
  const auto add = [&](Stage stage, const char* lane, double start_s, double seconds,
                       std::int64_t bytes = 0, std::int64_t work = 0) {
    recorder.add({stage, lane, start_s, seconds, bytes, work});
    return start_s + seconds;
  };
  const double started_s =
      add(Stage::kernel_load, "main", add(Stage::context, "main", 0, timings.context),
          timings.kernel_load);
  double read_s = started_s, uploaded_s = 0, computed_s = 0, first_kernel_s = 0;
  for (int batch = 0; batch < batches; ++batch) {
    const std::int64_t part = pixels / batches;
    read_s = add(Stage::read, "main", read_s, timings.read / batches, 2 * part, part);
    // So many bytes that the usual time is that of a sound link.
    uploaded_s = add(Stage::upload, "upload", std::max(read_s, uploaded_s),
                     timings.upload / batches, 8 * part, part);
    if (batch == 0) first_kernel_s = uploaded_s;
    computed_s = add(Stage::ramp, "compute", std::max(uploaded_s, computed_s),
                     timings.ramp / batches, 4 * part, part);
    computed_s = add(Stage::backproject, "compute", computed_s, timings.backproject / batches, 0,
                     1000 * part);
  }
  const double wall_s = add(Stage::write, "writer", computed_s, timings.write, 4 * pixels, pixels);

  RunReport report{
      .profile = recorder.snapshot(),
      .machine = sound_machine(),
      .conditions = {
          .scan_file_system = "ext4", .output_file_system = "ext4", .new_gpu_context = true}};
  Profile& profile = report.profile;
  profile.backend = "cuda";
  profile.device = report.machine.gpus.front().name;
  profile.threads = 16;
  profile.wall_s = wall_s;
  profile.workload = {1000, 1000, static_cast<int>(1000 * timings.work_scale), pixels, 2, 2};
  for (int index = 0; 0.2 * index < wall_s; ++index) {
    report.samples.push_back(
        {.time_s = 0.2 * index, .gpu = 0.2 * index < first_kernel_s ? idle_gpu : working_gpu});
  }
  return report;
}

inline RunReport cpu_run(const Timings& timings = {.context = 0, .upload = 0, .backproject = 100}) {
  RunReport report = gpu_run(timings);
  report.profile.backend = "cpu";
  report.profile.device = "AVX2";
  report.samples.clear();
  return report;
}

inline void change_sensors(RunReport& report, const std::function<void(GpuSensors&)>& change) {
  for (Sample& sample : report.samples) change(*sample.gpu);
}

}  // namespace feldspar::testing
