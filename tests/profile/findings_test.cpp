#include <gtest/gtest.h>

#include "recon/diagnostics/report/stages.h"
#include "tests/profile/finding_ids.h"

namespace feldspar::testing {
namespace {

Machine machine_without_cuda(CudaState state, bool card_fitted = true) {
  Machine machine = sound_machine();
  machine.cuda.state = state;
  machine.cuda.problem = "Some problem.";
  machine.cuda.card_fitted = card_fitted;
  return machine;
}

TEST(WallShares, BlameTheStageThatOthersWaitFor) {
  const WallShares shares = wall_shares(gpu_run().profile);
  EXPECT_NEAR(shares.of(Stage::backproject), 4, 1e-9);
  EXPECT_NEAR(shares.of(Stage::read), 0.14, 1e-9);  // Until the first batch is on the GPU.
  EXPECT_NEAR(shares.of(Stage::write), 1, 1e-9);
  EXPECT_NEAR(shares.unaccounted_s, 0, 1e-9);
}

TEST(WallShares, ShowTimeThatNoStageCovers) {
  RunReport report = gpu_run();
  report.profile.wall_s += 2;
  EXPECT_NEAR(wall_shares(report.profile).unaccounted_s, 2, 1e-9);
}

TEST(Findings, HealthyRunsAndMachinesGetNone) {
  EXPECT_EQ(ids(gpu_run()), "");
  EXPECT_EQ(ids(cpu_run()), "");
  EXPECT_EQ(ids(sound_machine()), "");
  EXPECT_EQ(ids(RunReport{}), "");
}

TEST(Findings, UnavailableSensorsProveNothing) {
  RunReport report = gpu_run();
  change_sensors(report, [](GpuSensors& sensors) { sensors = {}; });
  EXPECT_EQ(ids(report), "");
}

TEST(Findings, SlowInputCountsOnlyIfComputingWaitsForIt) {
  const Findings findings = diagnose(gpu_run({.read = 20}));
  ASSERT_EQ(ids(findings), "slow-input");
  EXPECT_NEAR(findings[0].lost_s, 14.4, 0.5);
  EXPECT_EQ(ids(gpu_run({.read = 20, .backproject = 40})), "");
}

TEST(Findings, SlowInputTellsDecodingFromTheDisk) {
  RunReport report = gpu_run({.read = 20});
  report.conditions.scan_file_system = "nfs4";
  EXPECT_TRUE(diagnose(report).at(0).remedy.starts_with("Copy the scan"));
  EXPECT_NE(diagnose(report).at(0).evidence.find("network"), std::string::npos);
  report.conditions.cpu_s = 20 * 16;
  EXPECT_NE(diagnose(report).at(0).remedy.find("uncompressed"), std::string::npos);
}

/// `feldspar reconstruct --axis-offset auto` beside programs that kept every core busy.
TEST(Findings, AlignmentOnBusyCoresIsNotBlamedOnTheDisk) {
  RunReport report = gpu_run({.context = 7, .read = 0.011, .ramp = 0.2, .backproject = 2});
  report.profile.stages.front().stage = report.profile.spans.front().stage = Stage::align;
  report.conditions.cpu_s = 4;
  report.conditions.cpu_wait_s = 10;
  EXPECT_EQ(ids(report), "cpu-shared alignment(info)");
  EXPECT_NE(diagnose(report).at(0).message.find("cores were busy"), std::string::npos);
  report.conditions.cpu_wait_s = 0.1;
  EXPECT_EQ(ids(report), "alignment(info)");
}

TEST(Findings, TimeInFiltersIsNotTimeOnTheDisk) {
  RunReport report = gpu_run({.read = 20});
  const auto rename = [](auto& row) {
    if (row.stage != Stage::read) return;
    row.stage = Stage::filter;
    row.filter = "zingers";
  };
  std::ranges::for_each(report.profile.stages, rename);
  std::ranges::for_each(report.profile.spans, rename);
  ASSERT_EQ(ids(report), "filter-bound(info)");
  EXPECT_NE(diagnose(report)[0].evidence.find("zingers took"), std::string::npos);
}

TEST(Findings, ASearchForACorrectionIsNotFiltering) {
  RunReport report = gpu_run({.read = 20});
  const auto rename = [](auto& row) {
    if (row.stage != Stage::read) return;
    row.stage = Stage::filter;
    row.filter = "motion estimate";
  };
  std::ranges::for_each(report.profile.stages, rename);
  std::ranges::for_each(report.profile.spans, rename);
  EXPECT_EQ(ids(report), "estimates(info)");
}

TEST(Findings, StartUpIsNamedWhenItHoldsARunBack) {
  EXPECT_EQ(ids(gpu_run({.context = 0.7,
                         .read = 0.1,
                         .upload = 0.1,
                         .ramp = 0.05,
                         .backproject = 0.1,
                         .write = 0.1})),
            "start-up(info)");
}

TEST(Findings, FastStorageBehindAFasterGpuIsNoFault) {
  EXPECT_EQ(ids(gpu_run({.read = 3, .ramp = 0.1, .backproject = 0.4})), "input-bound(info)");
  EXPECT_EQ(ids(gpu_run({.ramp = 0.1, .backproject = 1, .write = 3})), "output-bound(info)");
}

TEST(Findings, AreRankedBySecondsLost) {
  EXPECT_EQ(ids(gpu_run({.read = 30, .write = 40})), "slow-output slow-input");
  EXPECT_EQ(ids(gpu_run({.read = 60, .write = 40})), "slow-input slow-output");
}

TEST(Findings, ThrottlingIsHeatOrPowerFaultsAndNotTheUsualPowerLimit) {
  for (const std::uint64_t reason : {0x8, 0x20, 0x40, 0x80, 0x4, 0x2}) {
    RunReport report = gpu_run();
    report.machine.gpus[0].power_limit_w = 100;
    report.machine.gpus[0].default_power_limit_w = 140;
    change_sensors(report, [&](GpuSensors& sensors) {
      sensors.clock_events = reason;
      sensors.clock_mhz = 1000;
    });
    ASSERT_EQ(ids(report), "throttling") << reason;
    EXPECT_NEAR(diagnose(report)[0].lost_s, 2.5, 1e-6);
  }
  EXPECT_EQ(ids(sound_machine(), {.clock_mhz = 1700, .clock_events = 0x4}), "");
  EXPECT_EQ(ids(sound_machine(), {.clock_mhz = 1900, .clock_events = 0x8}), "");
  EXPECT_EQ(ids(sound_machine(), {.clock_mhz = 210, .clock_events = 0x1}), "");
  EXPECT_EQ(ids(sound_machine(), {.clock_events = 0x20}), "throttling");
}

TEST(Findings, AnotherProgramCountsOnlyIfItWorks) {
  RunReport report = gpu_run();
  change_sensors(report, [](GpuSensors& sensors) { ++*sensors.processes; });
  EXPECT_EQ(ids(report), "");
  change_sensors(report, [](GpuSensors& sensors) { sensors.busy_percent = 100; });
  EXPECT_EQ(ids(report), "gpu-shared");

  Machine machine = sound_machine();
  machine.gpus[0].other_processes = 1;
  EXPECT_EQ(ids(machine), "");
  machine.gpus[0].sensors.busy_percent = 90;
  EXPECT_EQ(ids(machine), "gpu-shared");
}

TEST(Findings, AnotherProgramIsSeenIfItStartsLateOrIsUnlisted) {
  RunReport late = gpu_run();
  for (Sample& sample : late.samples) *sample.gpu->processes += sample.time_s > 1 ? 1 : 0;
  EXPECT_EQ(ids(late), "gpu-shared");

  RunReport unlisted = gpu_run();
  change_sensors(unlisted, [](GpuSensors& sensors) { sensors.processes = 0; });
  EXPECT_EQ(ids(unlisted), "");
  change_sensors(unlisted, [](GpuSensors& sensors) { sensors.busy_percent = 100; });
  EXPECT_EQ(ids(unlisted), "gpu-shared");
  unlisted.conditions.new_gpu_context = false;  // The load may have been this program's preview.
  EXPECT_EQ(ids(unlisted), "");
}

TEST(Findings, IdleCardsCountIfTheyAreWorthUsing) {
  RunReport report = gpu_run();
  report.machine.gpus[0].multiprocessors = 100;
  report.machine.gpus.push_back(report.machine.gpus[0]);
  EXPECT_EQ(ids(report), "idle-gpus(info)");
  report.machine.gpus[1].multiprocessors = 8;
  EXPECT_EQ(ids(report), "");
  report.machine.gpus[1].multiprocessors = 30;
  report.machine.gpus[1].max_clock_mhz = 3000;
  EXPECT_EQ(ids(report), "idle-gpus(info)");
  report.profile.device += " + " + report.profile.device;
  EXPECT_EQ(ids(report), "");
}

TEST(Findings, JitCostsTheKernelLoad) {
  RunReport report = gpu_run({.kernel_load = 3});
  EXPECT_EQ(ids(report), "start-up(info)");
  report.machine.gpus[0].code = "jit";
  ASSERT_EQ(ids(report), "jit");
  EXPECT_NEAR(diagnose(report)[0].lost_s, 3, 1e-9);
  EXPECT_EQ(ids(report.machine), "jit");
}

TEST(Findings, TooLittleMemoryNamesTheKindAndOutranksTheReadingItCauses) {
  RunReport report = gpu_run({.read = 16, .work_scale = 8});
  report.profile.workload.views = 1000;
  EXPECT_EQ(ids(report), "input-bound(info)");
  report.profile.workload.slabs = 40;
  EXPECT_EQ(ids(report), "gpu-memory input-bound(info)");
  report.conditions.memory_limit_bytes = 1 << 28;
  EXPECT_EQ(ids(report), "host-memory input-bound(info)");
}

TEST(Findings, SwappingNeedsThisProcessToStall) {
  RunReport report = gpu_run();
  report.conditions.swapped_in_bytes = 1 << 30;
  EXPECT_EQ(ids(report), "");
  report.conditions.major_faults = 100'000;
  EXPECT_EQ(ids(report), "swapping");

  Machine machine = sound_machine();
  machine.memory.swap_used_bytes = std::int64_t{8} << 30;
  EXPECT_EQ(ids(machine), "");
  machine.memory.available_bytes = 1 << 30;
  EXPECT_EQ(ids(machine), "swapping");
}

TEST(Findings, FewThreadsMatterWhereTheCpuIsTheLimit) {
  RunReport report = cpu_run();
  report.profile.threads = 12;
  EXPECT_EQ(ids(report), "");
  report.profile.threads = 1;
  EXPECT_EQ(ids(report), "few-threads");
  report.machine.cpu.threads = 1;
  EXPECT_NE(diagnose(report).at(0).remedy.find("taskset"), std::string::npos);
  report.machine.cpu.online_threads = 1;
  EXPECT_EQ(ids(report), "");

  RunReport feeding_gpu = gpu_run();
  feeding_gpu.profile.threads = 1;
  EXPECT_EQ(ids(feeding_gpu), "");
}

TEST(Findings, ThreadsThatGetLittleProcessorTimeAreReported) {
  RunReport report = cpu_run();
  report.conditions.cpu_s = 15 * report.profile.wall_s;
  EXPECT_EQ(ids(report), "");
  report.conditions.cpu_s = 4 * report.profile.wall_s;
  EXPECT_EQ(ids(report), "cpu-shared(info)");
}

TEST(Findings, FallbackNamesItsCause) {
  const std::vector<std::pair<CudaState, std::string>> causes{
      {CudaState::no_driver, "no-driver"},
      {CudaState::driver_too_old, "driver-too-old"},
      {CudaState::no_code, "no-code"},
      {CudaState::no_device, "cpu-fallback"},
      {CudaState::faulty, "cpu-fallback"}};
  for (const auto& [state, id] : causes) {
    RunReport report = cpu_run();
    report.machine = machine_without_cuda(state);
    EXPECT_EQ(ids(report.machine), id);
    EXPECT_EQ(ids(report), "") << "the CPU was asked for";
    report.profile.fallback_reason = "Some problem.";
    ASSERT_EQ(ids(report), id);
    EXPECT_GT(diagnose(report)[0].lost_s, 90);
    EXPECT_EQ(ids(RunReport{.machine = report.machine, .conditions = {.gpu_required = true}}),
              id + "(error)");
  }
}

TEST(Findings, AMachineWithNoCardIsNotAtFault) {
  EXPECT_EQ(ids(machine_without_cuda(CudaState::no_driver, false)), "no-driver(info)");
}

TEST(Findings, OpenGlIsJudgedOnlyWhereItIsKnown) {
  RunReport report = gpu_run();
  report.machine.opengl = {.renderer = "NVIDIA", .usable = true};
  EXPECT_EQ(ids(report.machine), "");
  report.machine.opengl = {.renderer = "llvmpipe", .usable = true, .software = true};
  EXPECT_EQ(ids(report.machine), "software-opengl");
  EXPECT_EQ(ids(report), "") << "it does not slow a run";
  report.machine.opengl = OpenGlReport{};
  EXPECT_EQ(ids(report.machine), "no-opengl");
}

TEST(Findings, SlowdownNamesTheStageAndYieldsToItsCause) {
  const Profile before = gpu_run().profile;
  const auto judged = [&](const Timings& timings) {
    RunReport report = gpu_run(timings);
    report.usual = {.runs = 3, .wall_s = before.wall_s, .stages = before.stages};
    return diagnose(report);
  };
  EXPECT_EQ(ids(judged({.ramp = 2})), "");
  ASSERT_EQ(ids(judged({.ramp = 8})), "slowdown");
  EXPECT_NE(judged({.ramp = 8})[0].evidence.find("ramp"), std::string::npos);
  EXPECT_EQ(ids(judged({.read = 20})), "slow-input slowdown(info)");
}

}  // namespace
}  // namespace feldspar::testing
