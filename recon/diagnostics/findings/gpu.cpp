#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "recon/base/text.h"
#include "recon/diagnostics/findings/rules.h"
#include "recon/diagnostics/machine/machine_text.h"
#include "recon/diagnostics/report/figures.h"

namespace feldspar::rules {
namespace {

constexpr std::string_view sharing_remedy =
    "Wait for the other program or stop it (nvidia-smi lists it), or choose another GPU with "
    "--devices.";

template <typename T>
std::optional<T> highest(const std::vector<GpuSensors>& readings,
                         std::optional<T> GpuSensors::* sensor) {
  std::optional<T> most;
  for (const GpuSensors& reading : readings) most = std::max(most, reading.*sensor);
  return most;
}

template <typename T>
std::optional<T> lowest(const std::vector<GpuSensors>& readings,
                        std::optional<T> GpuSensors::* sensor) {
  std::optional<T> least;
  for (const GpuSensors& reading : readings) {
    if (reading.*sensor && (!least || reading.*sensor < least)) least = reading.*sensor;
  }
  return least;
}

/// A resting card gives power or heat as reasons for its low clock, and at that clock a desktop
/// alone keeps it a third busy. But a fault can also hold a fully busy card in its resting state.
bool is_idle(const GpuSensors& reading) {
  if (reading.busy_percent >= 90) return false;
  return (reading.clock_events.value_or(0) & clock_event::idle) != 0 ||
         reading.performance_state >= 8 || reading.busy_percent.value_or(100) < 10;
}

bool has_lowered_power_limit(const GpuReport& gpu) {
  return gpu.power_limit_w && *gpu.power_limit_w < 0.9 * gpu.default_power_limit_w.value_or(0);
}

bool is_throttled(const GpuReport& gpu, const GpuSensors& reading) {
  const auto reports = [&](std::uint64_t events) {
    return (reading.clock_events.value_or(0) & events) != 0;
  };
  const auto is_under = [&](double share) {
    return reading.clock_mhz && *reading.clock_mhz < share * gpu.max_clock_mhz.value_or(0);
  };
  if (reports(clock_event::heat | clock_event::power_brake)) return true;
  // The driver also reports a hardware slowdown while it merely changes the clock.
  if (reports(clock_event::hardware_slowdown | clock_event::set_by_user) && is_under(0.6))
    return true;
  // At its default limit, a frugal card works at as little as a third of its top clock by design.
  return reports(clock_event::power_limit) && is_under(has_lowered_power_limit(gpu) ? 0.8 : 0.2);
}

std::string throttling_remedy(std::uint64_t events) {
  if ((events & clock_event::heat) != 0) {
    return "Clean the fans and filters, and give the card cooler air and a free slot beside it.";
  }
  if ((events & clock_event::harmful) != 0) {
    return "Check the card's power cables, the power supply's rating and the cooling.";
  }
  return "Restore the card's default power limit and clocks with nvidia-smi. Plug a laptop in, and "
         "choose its performance mode.";
}

/// What 16 lanes deliver in practice. No card needs more than the fourth generation's.
double full_link_bytes_per_s(const GpuReport& gpu) {
  return gpu.max_pcie_generation >= 4 ? 25e9 : 12.5e9;
}

bool is_in_laptop(const GpuReport& gpu) {
  return std::ranges::any_of(
      std::array{"Laptop", "Max-Q Design", "GeForce MX"},
      [&](const char* mark) { return gpu.name.find(mark) != std::string::npos; });
}

double speed_ratio(const GpuReport& gpu, const GpuReport& other) {
  const bool known = gpu.max_clock_mhz > 0 && other.max_clock_mhz > 0;
  const double clocks = known ? static_cast<double>(*gpu.max_clock_mhz) / *other.max_clock_mhz : 1;
  return clocks * gpu.multiprocessors / std::max(1, other.multiprocessors);
}

bool draws_a_desktop(const GpuReport& gpu) { return gpu.wddm || gpu.watchdog == true; }

bool is_in_use(const GpuReport& gpu, const GpuSensors& reading) {
  return !is_idle(reading) && reading.busy_percent >= (draws_a_desktop(gpu) ? 60 : 30);
}

}  // namespace

Verdict narrow_pcie(const Machine& machine, const std::vector<GpuSensors>& under_load,
                    double bytes_per_s) {
  // The driver's figures cannot decide: its greatest width is the slot's if that is narrower, and
  // 16 for many cards that are wired with 8.
  const GpuReport& gpu = machine.gpus.front();
  const double full = full_link_bytes_per_s(gpu);
  if (bytes_per_s <= 0 || bytes_per_s > full / 3 || machine.cuda.pinning_failed)
    return std::nullopt;
  const auto generation = highest(under_load, &GpuSensors::pcie_generation);
  const auto width = highest(under_load, &GpuSensors::pcie_width);
  Finding finding{
      .id = "narrow-pcie",
      .message =
          fmt::format("Data travel to and from the GPU at only {}.", rate_text(bytes_per_s, "B/s")),
      .evidence =
          fmt::format("A full link gives such a card {} or more. Under load, its link is {}.",
                      rate_text(full, "B/s"), link_text(generation, width)),
      .remedy =
          "Check the slot's generation in the firmware settings. An older board, a riser "
          "cable or an external case also limits it."};
  if (is_in_laptop(gpu) || gpu.virtualised || gpu.mig) {
    finding.severity = Gravity::info;
    finding.remedy = is_in_laptop(gpu)
                         ? "A laptop's link cannot be changed, but it may be faster on mains power."
                         : "The host decides this link, and other guests may share it. Ask whoever "
                           "runs the host.";
  } else if (width && width < 8) {
    finding.remedy =
        "Move the card to the x16 slot nearest the processor, with no riser; other "
        "cards and SSDs can take that slot's lanes.";
  } else if (bytes_per_s > full / 5) {
    finding.severity = Gravity::info;  // Such as a card of 8 lanes on a board one generation older.
  }
  return finding;
}

Verdict narrow_pcie(const Run& run) {
  const GpuReport& gpu = *run.report.gpu();
  // Several workers may share a link, and small transfers measure only their latency.
  if (run.profile.device != gpu.name) return std::nullopt;
  double bytes_per_s = 0;
  for (const Stage stage : {Stage::upload, Stage::download}) {
    const StageTotal total = run.profile.total(stage);
    if (total.busy_s > 0 && total.bytes >= 4e6 * static_cast<double>(total.calls))
      bytes_per_s = std::max(bytes_per_s, total.bytes / total.busy_s);
  }
  Verdict finding = narrow_pcie(run.report.machine, run.under_load, bytes_per_s);
  if (!finding) return finding;
  const double waiting_s = run.shares.of(StageKind::transfer);
  finding->evidence += fmt::format(" Computing waited {} for transfers.", seconds_text(waiting_s));
  finding->lost_s = waiting_s * (1 - bytes_per_s / full_link_bytes_per_s(gpu));
  finding->severity = std::min(finding->severity, run.gravity(finding->lost_s, 0.05));
  return finding;
}

Verdict pageable_memory(const Machine& machine) {
  if (!machine.cuda.pinning_failed) return std::nullopt;
  return Finding{
      .id = "pageable-memory",
      .severity = Gravity::info,
      .message = "Transfers to and from the GPU go through pageable memory, which is slower.",
      .evidence = "The driver refused to pin host memory. WSL allows only a little.",
      .remedy = "Close other programs that use the GPU, and start Feldspar again."};
}

Verdict gpu_memory_spill(const Run& run) {
  const GpuReport& gpu = *run.report.gpu();
  const std::int64_t own = run.profile.gpu_bytes;
  const std::int64_t before = lowest(run.before_load, &GpuSensors::used_bytes).value_or(0);
  const std::int64_t most = highest(run.under_load, &GpuSensors::used_bytes).value_or(0);
  // A plan leaves a quarter as much free as it takes, so with less another program has come.
  const bool overfull = before + own > gpu.memory_bytes || most + own / 10 > gpu.memory_bytes;
  if (!gpu.wddm || !overfull) return std::nullopt;
  // Windows may have moved out the others' memory instead. Then the kernels are as fast as ever,
  // and in FDK that is at least one voxel update for each clock of each multiprocessor.
  const StageTotal total = run.profile.total(Stage::backproject);
  const double slowest_s = total.work / (1e6 * gpu.multiprocessors * gpu.max_clock_mhz.value_or(0));
  const double lost_s = total.busy_s > slowest_s ? total.busy_s - slowest_s : 0;
  return Finding{
      .id = "gpu-memory-spill",
      .severity = run.gravity(lost_s, 0.1),
      .message =
          "The GPU's memory was full, and Windows then uses the far slower host memory instead.",
      .evidence = fmt::format(
          "Of its {}, {} was in use before the run, which took {}, and {} at most.",
          bytes_text(gpu.memory_bytes), bytes_text(before), bytes_text(own), bytes_text(most)),
      .remedy = "Close other programs that hold GPU memory, or set a lower --gpu-memory-limit.",
      .lost_s = lost_s};
}

Verdict throttling(const GpuReport& gpu, const std::vector<GpuSensors>& under_load,
                   double compute_s) {
  std::vector<GpuSensors> throttled = under_load;
  std::erase_if(throttled, is_idle);
  const std::size_t working = throttled.size();
  std::erase_if(throttled, [&](const GpuSensors& reading) { return !is_throttled(gpu, reading); });
  if (throttled.empty() || 10 * throttled.size() < working) return std::nullopt;
  std::uint64_t events = 0;
  double lost_share = 0;
  for (const GpuSensors& reading : throttled) {
    events |= *reading.clock_events;
    const bool known = reading.clock_mhz && gpu.max_clock_mhz > 0;
    // Hardware slowdown halves the clock or worse.
    const double speed = known ? static_cast<double>(*reading.clock_mhz) / *gpu.max_clock_mhz : 0.5;
    lost_share += std::max(0.0, 1 - speed) / working;
  }
  const std::string limit = has_lowered_power_limit(gpu)
                                ? fmt::format(" Its power limit is {:.0f} W instead of {:.0f} W.",
                                              *gpu.power_limit_w, *gpu.default_power_limit_w)
                                : "";
  return Finding{
      .id = "throttling",
      .message = fmt::format("The GPU lowered its clock: {}.", clock_events_text(events)),
      .evidence = fmt::format(
          "It was throttled in {} of {} readings. Lowest clock: {}, of {}. "
          "Highest temperature: {}.{}",
          throttled.size(), working, reading_text(lowest(throttled, &GpuSensors::clock_mhz), "MHz"),
          reading_text(gpu.max_clock_mhz, "MHz"),
          reading_text(highest(throttled, &GpuSensors::temperature_c), "°C"), limit),
      .remedy = throttling_remedy(events),
      .lost_s = compute_s * lost_share};
}

Verdict idle_gpus(const Run& run) {
  constexpr double least_compute_s = 3;
  const std::vector<GpuReport>& gpus = run.report.machine.gpus;
  const double compute_s = run.shares.of(StageKind::compute);
  // Several workers show in the device's name; and only FDK, which projects nothing, can share.
  if (run.profile.device != gpus.front().name || run.profile.total(Stage::project).calls > 0 ||
      compute_s < least_compute_s) {
    return std::nullopt;
  }
  const auto idle = std::count_if(gpus.begin() + 1, gpus.end(), [&](const GpuReport& gpu) {
    // A much weaker card would keep the others waiting for its last slab.
    return (gpu.code == "native" || gpu.code == "jit") && speed_ratio(gpu, gpus.front()) > 1.0 / 3;
  });
  if (idle == 0) return std::nullopt;
  return Finding{.id = "idle-gpus",
                 .severity = Gravity::info,
                 .message = fmt::format("{} could have shared this run.",
                                        count_text(static_cast<int>(idle), "more GPU")),
                 .evidence = fmt::format("One card computed for {}.", seconds_text(compute_s)),
                 .remedy = "Give --devices all."};
}

Verdict gpu_shared(const Run& run) {
  // The driver lists the programs of all MIG instances, and under WDDM every one with a window.
  const GpuReport& gpu = *run.report.gpu();
  if (gpu.mig) return std::nullopt;
  const int listed = gpu.wddm ? 0 : highest(run.under_load, &GpuSensors::processes).value_or(0);
  // This process is on the list once it has a context.
  const int others = gpu.wddm ? 0 : std::max(listed - 1, gpu.other_processes.value_or(0));
  const auto busy_before = lowest(run.before_load, &GpuSensors::busy_percent);
  const bool was_busy =
      busy_before && std::ranges::all_of(run.before_load, [&](const GpuSensors& reading) {
        return !reading.busy_percent || is_in_use(gpu, reading);
      });
  // Some containers list no processes. Load from before this one's first kernel is still proof.
  const bool unlisted =
      listed == 0 && run.report.conditions.new_gpu_context && run.before_load.size() > 1;
  if (others == 0 && !(unlisted && was_busy)) return std::nullopt;
  // A program that only holds memory costs no time. One that came later is taken to be working.
  const int others_before = highest(run.before_load, &GpuSensors::processes).value_or(0) -
                            (run.report.conditions.new_gpu_context ? 0 : 1);
  if (busy_before && !was_busy && others_before >= others) return std::nullopt;

  std::string evidence =
      others > 0 ? count_text(others, "other program") + " had the GPU open. " : "";
  if (was_busy)
    evidence += fmt::format("It was {}% busy before this run's first kernel. ", *busy_before);
  const int rivals = std::max(others, 1);
  // Beside a browser that holds the card open, the load may have been this program's last run.
  const bool doubtful =
      draws_a_desktop(gpu) && !run.report.conditions.new_gpu_context && others_before >= others;
  return Finding{
      .id = "gpu-shared",
      .severity = doubtful ? Gravity::info : Gravity::warning,
      .message = fmt::format("Another program {} using the GPU during this run.",
                             doubtful ? "may have been" : "was"),
      .evidence =
          evidence + "Programs take turns on a GPU, so the kernel times include the others' turns.",
      .remedy = std::string(sharing_remedy),
      .lost_s = run.shares.of(StageKind::compute) * rivals / (rivals + 1)};
}

Verdict gpu_shared(const GpuReport& gpu) {
  if (gpu.other_processes.value_or(0) == 0 || !is_in_use(gpu, gpu.sensors)) return std::nullopt;
  return Finding{.id = "gpu-shared",
                 .message = "Another program is using the GPU.",
                 .evidence = fmt::format(
                     "{} had it open, and it was {}% busy before the tests began.",
                     count_text(*gpu.other_processes, "other program"), *gpu.sensors.busy_percent),
                 .remedy = std::string(sharing_remedy)};
}

}  // namespace feldspar::rules
