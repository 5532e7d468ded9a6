#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "recon/profile/figures.h"
#include "recon/profile/findings/rules.h"
#include "recon/profile/machine_text.h"

namespace feldspar::rules {
namespace {

constexpr int least_foreign_percent = 30;
constexpr std::string_view sharing_remedy =
    "Wait for the other program or stop it (nvidia-smi lists it), or choose another GPU with "
    "--devices.";

std::optional<int> highest(const std::vector<GpuSensors>& readings,
                           std::optional<int> GpuSensors::* sensor) {
  std::optional<int> most;
  for (const GpuSensors& reading : readings) most = std::max(most, reading.*sensor);
  return most;
}

std::optional<int> lowest(const std::vector<GpuSensors>& readings,
                          std::optional<int> GpuSensors::* sensor) {
  std::optional<int> least;
  for (const GpuSensors& reading : readings) {
    if (reading.*sensor && (!least || reading.*sensor < least)) least = reading.*sensor;
  }
  return least;
}

/// Each generation doubles a lane's speed, near enough.
double link_speed(int generation, int width) { return std::ldexp(width, generation); }

bool is_throttled(const GpuReport& gpu, const GpuSensors& reading) {
  const std::uint64_t events = reading.clock_events.value_or(0);
  if ((events & clock_event::harmful) != 0) return true;
  // A hard-working card meets its power limit by design; that is a fault only if it is set low.
  const bool held_down = (events & (clock_event::power_limit | clock_event::set_by_user)) != 0;
  return held_down && reading.clock_mhz && *reading.clock_mhz < 0.6 * gpu.max_clock_mhz.value_or(0);
}

std::string throttling_remedy(std::uint64_t events) {
  if ((events & clock_event::heat) != 0) {
    return "Clean the fans and filters, and give the card cooler air and a free slot beside it.";
  }
  if ((events & clock_event::harmful) != 0) {
    return "Check the card's power cables, the power supply's rating and the cooling.";
  }
  return "Restore the card's default power limit and clocks with nvidia-smi; plug a laptop in.";
}

}  // namespace

Verdict narrow_pcie(const GpuReport& gpu, const std::vector<GpuSensors>& under_load,
                    double transfer_s) {
  const auto generation = highest(under_load, &GpuSensors::pcie_generation);
  const auto width = highest(under_load, &GpuSensors::pcie_width);
  if (!generation || !width || !gpu.max_pcie_generation || !gpu.max_pcie_width) return std::nullopt;
  const double share =
      link_speed(*generation, *width) / link_speed(*gpu.max_pcie_generation, *gpu.max_pcie_width);
  if (share <= 0 || share >= 1 || std::isnan(share)) return std::nullopt;
  const bool all_lanes = *width >= *gpu.max_pcie_width;
  return Finding{.id = "narrow-pcie",
                 // A board that is one generation older than its card is common, and no fault.
                 .severity = all_lanes && share >= 0.5 ? Gravity::info : Gravity::warning,
                 .message = fmt::format("The GPU's PCIe link runs at {} of the card's best speed.",
                                        percent_text(share)),
                 .evidence = fmt::format(
                     "Under load it is {}, and the card can do {}.{}", link_text(generation, width),
                     link_text(gpu.max_pcie_generation, gpu.max_pcie_width),
                     transfer_s > 0 ? fmt::format(" Computing waited {} for transfers.",
                                                  seconds_text(transfer_s))
                                    : ""),
                 .remedy = all_lanes ? "Check the slot's generation in the firmware settings. An "
                                       "older board or a riser cable also limits it."
                                     : "Move the card to the x16 slot nearest the processor, with "
                                       "no riser; other cards and SSDs can take that slot's lanes.",
                 .lost_s = transfer_s * (1 - share)};
}

Verdict throttling(const GpuReport& gpu, const std::vector<GpuSensors>& under_load,
                   double compute_s) {
  std::vector<GpuSensors> throttled = under_load;
  std::erase_if(throttled, [&](const GpuSensors& reading) { return !is_throttled(gpu, reading); });
  if (throttled.empty() || 10 * throttled.size() < under_load.size()) return std::nullopt;
  std::uint64_t events = 0;
  double lost_share = 0;
  for (const GpuSensors& reading : throttled) {
    events |= *reading.clock_events;
    const bool known = reading.clock_mhz && gpu.max_clock_mhz > 0;
    // Hardware slowdown halves the clock or worse.
    const double speed = known ? static_cast<double>(*reading.clock_mhz) / *gpu.max_clock_mhz : 0.5;
    lost_share += std::max(0.0, 1 - speed) / under_load.size();
  }
  return Finding{
      .id = "throttling",
      .message = fmt::format("The GPU lowered its clock: {}.", clock_events_text(events)),
      .evidence = fmt::format("It was throttled in {} of {} readings. Lowest clock: {}, of {}. "
                              "Highest temperature: {}.",
                              throttled.size(), under_load.size(),
                              reading_text(lowest(throttled, &GpuSensors::clock_mhz), "MHz"),
                              reading_text(gpu.max_clock_mhz, "MHz"),
                              reading_text(highest(throttled, &GpuSensors::temperature_c), "°C")),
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
    return (gpu.code == "native" || gpu.code == "jit") &&
           gpu.multiprocessors > gpus.front().multiprocessors / 3;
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
  // This process is on the list once it has a context.
  const auto listed = highest(run.under_load, &GpuSensors::processes);
  const int others =
      std::max(listed.value_or(0) - 1, run.report.gpu()->other_processes.value_or(0));
  const auto busy_before = lowest(run.before_load, &GpuSensors::busy_percent);
  const bool was_busy = busy_before >= least_foreign_percent;
  // Some containers list no processes. Load from before this one's first kernel is still proof.
  const bool unlisted = listed.value_or(0) == 0 && run.report.conditions.new_gpu_context &&
                        run.before_load.size() > 1;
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
  return Finding{
      .id = "gpu-shared",
      .message = "Another program was using the GPU during this run.",
      .evidence =
          evidence + "Programs take turns on a GPU, so the kernel times include the others' turns.",
      .remedy = std::string(sharing_remedy),
      .lost_s = run.shares.of(StageKind::compute) * rivals / (rivals + 1)};
}

Verdict gpu_shared(const GpuReport& gpu) {
  if (gpu.other_processes.value_or(0) == 0 || gpu.sensors.busy_percent < least_foreign_percent)
    return std::nullopt;
  return Finding{.id = "gpu-shared",
                 .message = "Another program is using the GPU.",
                 .evidence = fmt::format(
                     "{} had it open, and it was {}% busy before the tests began.",
                     count_text(*gpu.other_processes, "other program"), *gpu.sensors.busy_percent),
                 .remedy = std::string(sharing_remedy)};
}

}  // namespace feldspar::rules
