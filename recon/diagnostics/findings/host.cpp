#include <fmt/format.h>

#include <algorithm>

#include "recon/base/text.h"
#include "recon/diagnostics/findings/rules.h"
#include "recon/diagnostics/report/figures.h"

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
  const double parallel_s = run.cpu_bound_s();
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
  const Conditions& conditions = run.report.conditions;
  const int threads = run.profile.threads;
  // Where the system does not count the waiting, computing is taken to want every thread.
  const bool counted = conditions.cpu_wait_s > 0;
  const double bound_s = counted               ? run.cpu_bound_s()
                         : run.report.on_gpu() ? 0
                                               : run.shares.of(StageKind::compute);
  if (bound_s < (counted ? 1 : 2) || conditions.cpu_s <= 0 || threads <= 0) return std::nullopt;
  const double wanted_s = counted ? conditions.cpu_s + conditions.cpu_wait_s : bound_s * threads;
  const double share = conditions.cpu_s / wanted_s;
  if (share > (counted ? 0.7 : 0.6)) return std::nullopt;
  const double lost_s = bound_s * (1 - share);
  return Finding{
      .id = "cpu-shared",
      // A job too small for so many threads looks the same, unless the waiting was counted.
      .severity = counted ? run.gravity(lost_s, 0.25) : Gravity::info,
      .message = fmt::format("{} run's threads had a processor for only {} of the time.",
                             counted ? "The CPU's cores were busy with other work: the" : "The",
                             percent_text(share)),
      .evidence = fmt::format("The run's {} wanted {} of processor time, and got {}.",
                              count_text(threads, "thread"), seconds_text(wanted_s),
                              seconds_text(conditions.cpu_s)),
      .remedy =
          "Look for other busy programs, and for a CPU quota of the container or the "
          "virtual machine.",
      .lost_s = lost_s};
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
  const auto now_s = [&](const StageTotal& before) {
    const auto row = std::ranges::find(run.profile.stages, before.name(), &StageTotal::name);
    return row == run.profile.stages.end() ? 0 : row->busy_s;
  };
  const auto growth = [&](const StageTotal& before) { return now_s(before) - before.busy_s; };
  if (const auto worst = std::ranges::max_element(usual.stages, {}, growth);
      worst != usual.stages.end()) {
    evidence += fmt::format(" The {} stage grew most, from {} to {}.", worst->name(),
                            seconds_text(worst->busy_s), seconds_text(now_s(*worst)));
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
