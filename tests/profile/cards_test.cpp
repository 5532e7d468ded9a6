// The findings on other cards than a data centre's.

#include "recon/diagnostics/machine/machine_text.h"
#include "recon/diagnostics/report/report_files.h"
#include "tests/profile/finding_ids.h"
#include "tests/profile/public_cards.h"

namespace feldspar::testing {
namespace {

Machine machine_with(const PublicCard& card) {
  Machine machine = sound_machine();
  machine.gpus = {card.gpu};
  machine.gpus[0].other_processes = card.gpu.sensors.processes;
  return machine;
}

/// The probes leave the card idle part of the time.
Findings doctor(const PublicCard& card) {
  return diagnose(machine_with(card), {card.gpu.sensors, card.working}, card.upload_bytes_per_s);
}

/// A run that waits for a slow link, and whose first kernel finds the card still at rest. It has
/// been stored and read again.
RunReport run_on(const PublicCard& card, double backproject_s = 0.2) {
  RunReport report = gpu_run({.context = 0.21,
                              .read = 0.1,
                              .upload = 8e9 / card.upload_bytes_per_s,
                              .ramp = 0.1,
                              .backproject = backproject_s,
                              .write = 0.45});
  report.machine = machine_with(card);
  report.profile.device = card.gpu.name;
  int since_first_kernel = 0;
  change_sensors(report, [&](GpuSensors& sensors) {
    const int own = *sensors.processes;
    since_first_kernel += own;
    sensors = since_first_kernel > 1 ? card.working : card.gpu.sensors;
    sensors.processes = card.gpu.sensors.processes.value_or(0) + own;
  });
  return report_from_json(report_json(report), "run.json");
}

PublicCard on_link(PublicCard card, int generation, int width, double bytes_per_s) {
  card.gpu.max_pcie_width = card.gpu.sensors.pcie_width = card.working.pcie_width = width;
  card.working.pcie_generation = generation;
  card.upload_bytes_per_s = bytes_per_s;
  return card;
}

TEST(PublicCards, SoundOnesGetNoFinding) {
  for (const PublicCard& card :
       {tesla_t4, rtx_2080, rtx_2080_windows, rtx_4060_laptop, rtx_4090, h100_mig}) {
    SCOPED_TRACE(card.gpu.name);
    EXPECT_EQ(ids(doctor(card)), "");
    EXPECT_EQ(ids(run_on(card)), "");
    EXPECT_EQ(ids(run_on(card, 4)), "");
  }
}

TEST(PublicCards, ReasonsGivenAtRestAreIgnored) {
  PublicCard card = rtx_2080;
  card.gpu.sensors.clock_events = 0x24;
  EXPECT_EQ(ids(doctor(card)), "");
  card.gpu.sensors.performance_state.reset();  // As in an older profile.
  EXPECT_EQ(ids(run_on(card)), "");
}

TEST(PublicCards, ALoweredPowerLimitIsNamed) {
  const Findings findings = diagnose(run_on(capped_rtx_3090, 4));
  ASSERT_EQ(ids(findings), "throttling");
  EXPECT_TRUE(findings[0].evidence.ends_with("210 W instead of 420 W."));
  EXPECT_EQ(ids(doctor(capped_rtx_3090)), "throttling");
}

TEST(PublicCards, AHotOrStuckCardIsThrottledAtItsDefaultLimitToo) {
  PublicCard hot = tesla_t4;
  hot.working.clock_events = 0x20;
  ASSERT_EQ(ids(run_on(hot, 4)), "throttling");
  EXPECT_TRUE(doctor(hot).at(0).remedy.starts_with("Clean the fans"));

  PublicCard stuck = stuck_rtx_2000;
  EXPECT_EQ(ids(run_on(stuck, 4)), "throttling");
  stuck.gpu.default_power_limit_w = 35;
  stuck.working.clock_events = 0x4;
  stuck.working.performance_state = 8;
  EXPECT_EQ(ids(run_on(stuck, 4)), "throttling");
}

TEST(PublicCards, ANarrowSlotIsFoundThoughTheDriverCallsItTheWidest) {
  const PublicCard card = on_link(rtx_4090, 4, 4, 6.3e9);
  ASSERT_EQ(ids(doctor(card)), "narrow-pcie");
  EXPECT_TRUE(doctor(card)[0].remedy.starts_with("Move the card"));
  EXPECT_EQ(ids(run_on(card)), "narrow-pcie");
  EXPECT_EQ(ids(run_on(card, 4)), "narrow-pcie(info)") << "computing hides it";
  EXPECT_EQ(ids(doctor(on_link(rtx_4090, 1, 16, 3.2e9))), "narrow-pcie");
  EXPECT_EQ(ids(doctor(on_link(rtx_4090, 3, 8, 6.3e9))), "narrow-pcie(info)");
}

TEST(PublicCards, NobodyIsToldToMoveWhatCannotBeMoved) {
  for (const PublicCard& card :
       {on_link(rtx_4060_laptop, 3, 4, 3.2e9), on_link(tesla_t4, 3, 4, 3.2e9)}) {
    EXPECT_EQ(ids(run_on(card)), "narrow-pcie(info)");
    ASSERT_EQ(ids(doctor(card)), "narrow-pcie(info)");
    EXPECT_EQ(doctor(card)[0].remedy.find("slot"), std::string::npos);
  }
}

TEST(PublicCards, TheLinkIsNotBlamedForSmallSharedOrPageableTransfers) {
  const RunReport slow = run_on(on_link(rtx_4090, 4, 16, 3e9));
  ASSERT_EQ(ids(slow), "narrow-pcie");
  RunReport report = slow;
  std::ranges::find(report.profile.stages, Stage::upload, &StageTotal::stage)->calls = 100'000;
  EXPECT_EQ(ids(report), "");
  report = slow;
  report.profile.device += " + " + slow.profile.device;
  EXPECT_EQ(ids(report), "");
  report = slow;
  report.machine.cuda.pinning_failed = true;
  EXPECT_EQ(ids(report), "pageable-memory(info)");
}

TEST(PublicCards, AWindowThatOpensDuringARunIsNoRival) {
  RunReport report = run_on(rtx_2080_windows, 4);
  for (Sample& sample : report.samples) *sample.gpu->processes += sample.time_s > 1 ? 1 : 0;
  EXPECT_EQ(ids(report), "");
  report.machine.gpus[0].wddm = false;
  EXPECT_EQ(ids(report), "gpu-shared");
}

TEST(PublicCards, ARivalOnADesktopIsKnownByItsLoad) {
  for (PublicCard card : {rtx_2080_windows, rtx_4090}) {
    SCOPED_TRACE(card.gpu.name);
    const std::optional<int> listed = card.gpu.sensors.processes;
    card.gpu.sensors = card.working;
    card.gpu.sensors.processes = listed;
    EXPECT_EQ(ids(doctor(card)), "gpu-shared");
    RunReport report = run_on(card);
    EXPECT_EQ(ids(report), "gpu-shared");
    report.conditions.new_gpu_context = false;
    change_sensors(report, [&](GpuSensors& sensors) { sensors.processes = *listed + 1; });
    EXPECT_EQ(ids(report), card.gpu.wddm ? "" : "gpu-shared(info)") << "the load may be its own";
    card.gpu.sensors.busy_percent = 40;  // A video, say.
    EXPECT_EQ(ids(doctor(card)) + ids(run_on(card)), "");
  }
}

TEST(PublicCards, FullMemoryUnderWindowsIsAWarningIfTheKernelsCrawl) {
  const auto judged = [](PublicCard card, int before_mib, int most_mib, double backproject_s) {
    card.gpu.sensors.used_bytes = mebibytes(before_mib);
    card.working.used_bytes = mebibytes(most_mib);
    RunReport report = run_on(card, backproject_s);
    report.profile.gpu_bytes = mebibytes(5800);
    return ids(report);
  };
  EXPECT_EQ(judged(rtx_2080_windows, 702, 6700, 40), "");
  EXPECT_EQ(judged(rtx_2080_windows, 5000, 7500, 40), "gpu-memory-spill");
  EXPECT_EQ(judged(rtx_2080_windows, 702, 7900, 40), "gpu-memory-spill") << "another came later";
  EXPECT_EQ(judged(rtx_2080_windows, 5000, 7900, 2), "gpu-memory-spill(info)");
  EXPECT_EQ(judged(rtx_2080, 702, 7900, 40), "") << "Linux refuses what does not fit";
}

TEST(PublicCards, AreListedUnderTheNumbersThatDevicesTakes) {
  Machine machine = sound_machine();
  machine.gpus = {rtx_4090.gpu, rtx_2080.gpu, {.name = "Hidden", .pci_bus_id = "0000:3b:00.0"}};
  machine.gpus[0].index = 1;
  machine.gpus[1].index = 0;
  std::string text;
  for (const MachineLine& line : machine_lines(machine)) {
    if (line.label == "Name" || line.label == "Choose with")
      text += line.section + ": " + line.value + '\n';
  }
  EXPECT_EQ(text,
            "GPU: NVIDIA GeForce RTX 4090\nGPU: --devices 1\n"
            "GPU 0: NVIDIA GeForce RTX 2080 SUPER\nGPU 0: --devices 0\n"
            "GPU at 0000:3b:00.0: Hidden\n");
}

}  // namespace
}  // namespace feldspar::testing
