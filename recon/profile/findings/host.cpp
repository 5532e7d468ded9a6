#include <fmt/format.h>

#include <algorithm>

#include "recon/core/text.h"
#include "recon/profile/figures.h"
#include "recon/profile/findings/rules.h"

namespace feldspar::rules {
namespace {

constexpr std::string_view swapping_remedy =
    "Close other programs, or set --memory-limit below the free memory so that the run works in "
    "smaller slabs.";

/// How many times over the detector's rows were read. Neighbouring slabs need many of the same.
double repeats_of(const Profile& profile) {
  const Workload& work = profile.workload;
  const double pixels = static_cast<double>(work.columns) * work.rows * work.views;
  return pixels > 0 ? std::max(1.0, profile.total(Stage::read).work / pixels) : 1;
}

bool gpu_memory_is_the_limit(const RunReport& report) {
  const Conditions& conditions = report.conditions;
  return report.on_gpu() && (conditions.gpu_memory_limit_bytes || !conditions.memory_limit_bytes);
}

std::string memory_evidence(const RunReport& report, bool on_gpu,
                            std::optional<std::int64_t> limit) {
  if (limit) return fmt::format("The memory limit is set to {}.", bytes_text(*limit));
  if (on_gpu && report.gpu()) {
    return fmt::format("The run had {} of the GPU's {}.", bytes_text(report.profile.gpu_bytes),
                       bytes_text(report.gpu()->memory_bytes));
  }
  return fmt::format("{} of memory was free.", bytes_text(report.machine.memory.available_bytes));
}

}  // namespace

Verdict few_threads(const Run& run) {
  const CpuReport& cpu = run.report.machine.cpu;
  // A container's share of a large server is no fault, unless it is a single thread.
  const bool pinned = cpu.threads == 1 && cpu.online_threads > 1;
  const int available = pinned ? cpu.online_threads : cpu.threads;
  const int used = run.profile.threads;
  if (used <= 0 || 2 * used > available) return std::nullopt;
  double parallel_s = run.report.on_gpu() ? 0 : run.shares.of(StageKind::compute);
  if (run.storage_is_cpu_bound()) {
    parallel_s += run.shares.of(StageKind::input) + run.shares.of(StageKind::output) +
                  run.shares.of(StageKind::estimate);
  }
  const double lost_s = parallel_s * (1 - static_cast<double>(used) / available);
  if (lost_s <= 0.1 * run.working_s()) return std::nullopt;
  return Finding{
      .id = "few-threads",
      .message = fmt::format("The run used {} of this machine's {} CPU threads.", used, available),
      .evidence = fmt::format("Work that more threads would share took {} of {}.",
                              seconds_text(parallel_s), seconds_text(run.profile.wall_s)),
      .remedy = pinned ? "Let the process use more processors: see taskset, or the container's or "
                         "the job's CPU limit."
                       : "Leave out --threads, or raise it.",
      .lost_s = lost_s};
}

Verdict cpu_shared(const Run& run) {
  constexpr double least_compute_s = 2;
  const double compute_s = run.shares.of(StageKind::compute);
  const double cpu_s = run.report.conditions.cpu_s;
  if (run.report.on_gpu() || compute_s < least_compute_s) return std::nullopt;
  if (cpu_s <= 0 || run.profile.threads <= 0) return std::nullopt;
  const double share = cpu_s / (compute_s * run.profile.threads);
  if (share > 0.6) return std::nullopt;
  // A job too small for so many threads looks the same, so this is no proof of a fault.
  return Finding{.id = "cpu-shared",
                 .severity = Gravity::info,
                 .message = fmt::format("The run's threads were running for only {} of the time.",
                                        percent_text(share)),
                 .evidence = fmt::format(
                     "In {} of computing, {} got {} of processor time.", seconds_text(compute_s),
                     count_text(run.profile.threads, "thread"), seconds_text(cpu_s)),
                 .remedy =
                     "Look for other busy programs, and for a CPU quota of the container or the "
                     "virtual machine.",
                 .lost_s = compute_s * (1 - share)};
}

Verdict swapping(const Run& run) {
  // The system's count alone may be another program's, and faults alone may be of mapped files.
  constexpr std::int64_t least_bytes = 64 << 20;
  constexpr std::int64_t least_faults = 1000;
  constexpr double swap_bytes_per_s = 100e6;
  const Conditions& conditions = run.report.conditions;
  if (conditions.swapped_in_bytes < least_bytes || conditions.major_faults < least_faults)
    return std::nullopt;
  const double lost_s =
      std::min(conditions.swapped_in_bytes / swap_bytes_per_s, 0.9 * run.profile.wall_s);
  return Finding{
      .id = "swapping",
      .severity = run.gravity(lost_s, 0.02),
      .message = "The machine ran out of memory and swapped to disk.",
      .evidence = fmt::format("{} came back from swap, and the run stalled {} times for a page. It "
                              "used up to {}, and {} was free at its start.",
                              bytes_text(conditions.swapped_in_bytes), conditions.major_faults,
                              bytes_text(run.profile.peak_host_bytes),
                              bytes_text(run.report.machine.memory.available_bytes)),
      .remedy = std::string(swapping_remedy),
      .lost_s = lost_s};
}

Verdict swapping(const HostMemory& memory) {
  const bool short_of_memory = memory.available_bytes < memory.total_bytes / 10;
  if (!short_of_memory || memory.swap_used_bytes <= memory.total_bytes / 20) return std::nullopt;
  return Finding{.id = "swapping",
                 .message = "Memory is nearly full, and the machine is using swap.",
                 .evidence = fmt::format(
                     "{} of {} is free, and {} is in swap.", bytes_text(memory.available_bytes),
                     bytes_text(memory.total_bytes), bytes_text(memory.swap_used_bytes)),
                 .remedy = std::string(swapping_remedy)};
}

Verdict too_many_slabs(const Run& run) {
  const Workload& work = run.profile.workload;
  if (work.slabs_if_unlimited <= 0 || work.slabs <= work.slabs_if_unlimited) return std::nullopt;
  const double repeats = repeats_of(run.profile);
  const double per_row_s = run.shares.of(Stage::read) + run.shares.of(Stage::upload) +
                           run.shares.of(Stage::preprocess) + run.shares.of(Stage::ramp);
  const double lost_s = per_row_s * (1 - 1 / repeats);
  const bool on_gpu = gpu_memory_is_the_limit(run.report);
  const Conditions& conditions = run.report.conditions;
  const auto limit = on_gpu ? conditions.gpu_memory_limit_bytes : conditions.memory_limit_bytes;
  const std::string_view kind = on_gpu ? "GPU" : "host";
  return Finding{
      .id = on_gpu ? "gpu-memory" : "host-memory",
      .severity = run.gravity(lost_s, 0.1),
      .message = fmt::format("Too little {} memory split the volume into {} slabs instead of {}.",
                             kind, work.slabs, work.slabs_if_unlimited),
      .evidence = fmt::format(
          "Slabs overlap on the detector, so its rows were read and filtered {:.1f} times over. {}",
          repeats, memory_evidence(run.report, on_gpu, limit)),
      .remedy =
          limit ? fmt::format("Raise --{}memory-limit, or leave it out.", on_gpu ? "gpu-" : "")
                : fmt::format(
                      "Close programs that hold {} memory, or reconstruct a smaller region.", kind),
      .lost_s = lost_s};
}

Verdict slowdown(const Run& run, double explained_s) {
  constexpr double least_ratio = 1.5;
  constexpr double least_gap_s = 1;
  if (!run.report.usual) return std::nullopt;
  const UsualRun& usual = *run.report.usual;
  const double wall_s = run.profile.wall_s;
  const double gap_s = wall_s - usual.wall_s;
  if (wall_s < least_ratio * usual.wall_s || gap_s < least_gap_s) return std::nullopt;

  std::string evidence = fmt::format("It took {}; the median of {} earlier runs is {}.",
                                     seconds_text(wall_s), usual.runs, seconds_text(usual.wall_s));
  const auto growth = [&](const StageTotal& before) {
    return run.profile.total(before.stage).busy_s - before.busy_s;
  };
  if (const auto worst = std::ranges::max_element(usual.stages, {}, growth);
      worst != usual.stages.end()) {
    evidence += fmt::format(" The {} stage grew most, from {} to {}.", stage_name(worst->stage),
                            seconds_text(worst->busy_s),
                            seconds_text(run.profile.total(worst->stage).busy_s));
  }
  // A symptom must not outrank its cause, so it keeps only the seconds that nothing else explains.
  const bool explained = explained_s > gap_s / 3;
  return Finding{
      .id = "slowdown",
      .severity = explained ? Gravity::info : Gravity::warning,
      .message = fmt::format(
          "This run took {:.1f} times as long as the same job usually does on this machine.",
          wall_s / usual.wall_s),
      .evidence = evidence,
      .remedy = explained ? "See the findings above."
                          : "Look for other busy programs, and for a new driver, release or disk. "
                            "Comparing this profile with an earlier one lists what changed.",
      .lost_s = explained ? 0 : gap_s - explained_s};
}

}  // namespace feldspar::rules
