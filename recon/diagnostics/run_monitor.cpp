#include "recon/diagnostics/run_monitor.h"

#include <algorithm>
#include <array>
#include <mutex>

#include "recon/base/os/file.h"
#include "recon/base/recorder.h"
#include "recon/base/text.h"
#include "recon/base/version.h"
#include "recon/cuda/device/card_choice.h"
#include "recon/diagnostics/findings/diagnose.h"
#include "recon/diagnostics/machine/sampler.h"
#include "recon/diagnostics/report/history.h"

namespace feldspar {
namespace {

// Making a GPU context takes longer than this; finding that there is one already takes far less.
constexpr double least_new_context_s = 0.02;

/// Only known endings are kept, since what follows a dot in a folder's name may be a person's.
std::string format_of(const std::filesystem::path& output) {
  constexpr std::array known{".mha",  ".mhd", ".nrrd", ".nii", ".gz",  ".tif",
                             ".tiff", ".raw", ".vol",  ".vgi", ".btf", ".dcm"};
  const std::string ending = lower_case(path_text(output.extension()));
  return std::ranges::count(known, ending) > 0 ? ending : "other";
}

Conditions conditions_of(const Scan& scan, const Options& options,
                         const std::filesystem::path& output) {
  Conditions conditions{.scan_format = scan.format,
                        .memory_limit_bytes = options.memory_limit_bytes,
                        .gpu_memory_limit_bytes = options.gpu_memory_limit_bytes,
                        .gpu_required = options.backend == BackendChoice::cuda};
  if (scan.projections && scan.projections->access() != Access::memory && !scan.path.empty()) {
    conditions.scan_file_system = file_system_type(to_path(scan.path));
  }
  if (!output.empty()) {
    conditions.output_format = format_of(output);
    conditions.output_file_system = file_system_type(output);
  }
  return conditions;
}

/// Sensors and findings are those of the report's first card.
void put_first(std::vector<GpuReport>& gpus, const std::string& devices) {
  const int index = chosen_cards(devices, cuda_status()).front().index;
  std::ranges::stable_partition(gpus, [&](const GpuReport& gpu) { return gpu.index == index; });
}

}  // namespace

struct RunMonitor::State {
  explicit State(bool may_use_gpu) : wants_gpu(may_use_gpu), sampler(may_use_gpu) {}

  const bool wants_gpu;
  std::string devices, scan;
  const ProcessUsage usage_before = process_usage();
  const double waited_before_s = processor_wait_s();
  const History history;
  Sampler sampler;
  mutable std::mutex mutex;
  RunReport report;
  double run_began_s = now_s();
};

RunMonitor::RunMonitor(const Scan& scan, const Options& options,
                       const std::filesystem::path& output) {
  state_ = std::make_unique<State>(options.backend != BackendChoice::cpu);
  state_->devices = options.devices;
  state_->scan = scan.path;
  RunReport& report = state_->report;
  report.program_version = program_version();
  report.recorded_at = utc_now();
  report.machine = describe_host();
  report.conditions = conditions_of(scan, options, output);
  report.ceilings = state_->history.ceilings();
}

RunMonitor::~RunMonitor() = default;

Events RunMonitor::watch(Events events) {
  events.profile = [state = state_.get(),
                    next = std::move(events.profile)](const Profile& profile) {
    {
      const std::scoped_lock lock(state->mutex);
      state->report.profile = profile;
      state->run_began_s = now_s() - profile.wall_s;
    }
    if (next) next(profile);
  };
  return events;
}

RunReport RunMonitor::report() const {
  std::unique_lock lock(state_->mutex);
  RunReport report = state_->report;
  lock.unlock();
  const bool same_gpu = !report.on_gpu() || report.ceilings.gpu == report.profile.device;
  if (!same_gpu || report.ceilings.cpu != report.machine.cpu.model) report.ceilings = {};
  return report;
}

RunReport RunMonitor::finish() {
  state_->sampler.stop();
  RunReport result = report();
  if (state_->wants_gpu) add_gpus(result.machine, state_->sampler.cards());
  if (result.on_gpu()) put_first(result.machine.gpus, state_->devices);
  const GpuReport* gpu = result.gpu();
  result.samples = state_->sampler.samples(state_->run_began_s, gpu ? gpu->pci_bus_id : "");

  Conditions& conditions = result.conditions;
  const ProcessUsage usage = process_usage();
  conditions.cpu_s = usage.cpu_s - state_->usage_before.cpu_s;
  conditions.cpu_wait_s = std::max(0.0, processor_wait_s() - state_->waited_before_s);
  conditions.major_faults = usage.major_faults - state_->usage_before.major_faults;
  conditions.swapped_in_bytes = usage.swapped_in_bytes - state_->usage_before.swapped_in_bytes;
  conditions.new_gpu_context =
      gpu && result.profile.total(Stage::context).busy_s > least_new_context_s;
  conditions.sampling_s = state_->sampler.busy_s();
  // How long a live run takes is up to the scanner.
  const auto is_live = [](const Note& note) { return note.id.starts_with("live"); };
  if (std::ranges::none_of(result.profile.notes, is_live))
    result.usual = state_->history.usual_run(result);
  result.findings = diagnose(result);
  state_->history.add(result, state_->scan);
  return result;
}

}  // namespace feldspar
