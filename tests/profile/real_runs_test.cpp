#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <thread>

#include "recon/base/parallel.h"
#include "recon/catalogue/option_table.h"
#include "recon/cuda/device/device_query.h"
#include "recon/diagnostics/checkup.h"
#include "recon/diagnostics/report/history.h"
#include "recon/diagnostics/report/report_text.h"
#include "recon/diagnostics/run_monitor.h"
#include "recon/engine/reconstructor.h"
#include "tests/support/scans.h"
#include "tests/support/scratch_folder.h"

namespace feldspar::testing {
namespace {

/// One device that all threads queue for, and that takes `total_s` for `total_bytes`.
class SlowDevice {
 public:
  SlowDevice(double total_bytes, double total_s) : bytes_per_s_(total_bytes / total_s) {}

  void move(std::size_t bytes) const {
    const std::scoped_lock lock(mutex_);
    std::this_thread::sleep_for(std::chrono::duration<double>(bytes / bytes_per_s_));
  }

 private:
  double bytes_per_s_;
  mutable std::mutex mutex_;
};

constexpr int side = 64;
constexpr int views = 90;
constexpr double slow_s = 1.5;

class SlowSource final : public ProjectionSource {
 public:
  explicit SlowSource(std::shared_ptr<const ProjectionSource> fast) : fast_(std::move(fast)) {}

  StackLayout layout() const override { return fast_->layout(); }
  Access access() const override { return Access::rows; }
  std::string name(int view) const override { return fast_->name(view); }
  void read(int view, RowRange rows, std::span<std::byte> out) const override {
    device_.move(out.size());
    fast_->read(view, rows, out);
  }

 private:
  std::shared_ptr<const ProjectionSource> fast_;
  SlowDevice device_{4.0 * side * side * views, slow_s};
};

class SlowSink final : public VolumeSink {
 public:
  void begin(const Grid& grid) override { device_.emplace(4.0 * grid.voxels(), slow_s); }
  void write(const Box& /*box*/, std::span<const float> values) override {
    device_->move(values.size_bytes());
  }
  void commit() override {}

 private:
  std::optional<SlowDevice> device_;
};

class RealRun : public ::testing::Test {
 protected:
  RealRun() { setenv("XDG_STATE_HOME", state.path().c_str(), 1); }

  RunReport run(const Options& options, VolumeSink&& sink = MemorySink()) const {
    RunMonitor monitor(scan, options);
    Reconstructor().run(scan, options, sink, {}, monitor.watch());
    return monitor.finish();
  }

  static void expect_first(const RunReport& report, const std::string& id) {
    ASSERT_FALSE(report.findings.empty()) << report_text(report);
    EXPECT_EQ(report.findings.front().id, id) << report_text(report);
  }

  ScratchFolder state;
  Scan scan = simulated_scan(demo_phantom(100), circular_geometry(test_circle(side, views)));
};

TEST_F(RealRun, HealthyGetsNoFindingAndEntersTheHistory) {
  const RunReport report = run({.backend = BackendChoice::cpu});
  EXPECT_EQ(findings_text(report.findings), "");
  EXPECT_GT(report.samples.at(0).host_bytes, 1 << 20);
  EXPECT_TRUE(report.profile.device.ends_with(report.machine.cpu.simd));
  EXPECT_EQ(History().entries().size(), 1U);
}

TEST_F(RealRun, SlowInputComesFirstAndTheTimelineCoversIt) {
  scan.projections = std::make_shared<SlowSource>(scan.projections);
  const RunReport report = run({});
  expect_first(report, "slow-input");
  EXPECT_LT(wall_shares(report.profile).unaccounted_s, 0.05 * report.profile.wall_s);
}

TEST_F(RealRun, EachFilterHasItsOwnRowAndIsNotCountedAsReading) {
  const RunReport report =
      run(with_options({.backend = BackendChoice::cpu}, {{"zingers", "20"}, {"denoise", "1"}}));
  const auto busy_s = [&](const std::string& name) {
    const auto row = std::ranges::find(report.profile.stages, name, &StageTotal::name);
    return row == report.profile.stages.end() ? 0 : row->busy_s;
  };
  EXPECT_GT(busy_s("zingers"), 0) << report_text(report);
  EXPECT_GT(busy_s("denoise"), 0);
  for (const Finding& finding : report.findings)
    EXPECT_EQ(finding.id.find("input"), std::string::npos);
}

TEST_F(RealRun, SlowOutputComesFirst) { expect_first(run({}, SlowSink()), "slow-output"); }

TEST_F(RealRun, OneThreadComesFirst) {
  if (hardware_threads() < 2) GTEST_SKIP() << "There is only one processor.";
  expect_first(run({.size = Index3{160, 160, 160},
                    .spacing_mm = {{1, 1, 1}},
                    .backend = BackendChoice::cpu,
                    .threads = 1}),
               "few-threads");
}

TEST_F(RealRun, NoDriverComesFirstAndIsAnErrorIfTheGpuWasRequired) {
  if (cuda_status().obstacle != CudaObstacle::no_driver)
    GTEST_SKIP() << "CUDA has a driver, or is not built.";
  expect_first(run({}), "no-driver");

  const Options options{.backend = BackendChoice::cuda};
  RunMonitor monitor(scan, options);
  MemorySink sink;
  EXPECT_THROW(Reconstructor().run(scan, options, sink, {}, monitor.watch()), Error);
  const RunReport failed = monitor.finish();
  expect_first(failed, "no-driver");
  EXPECT_EQ(failed.findings.at(0).severity, Gravity::error);
  EXPECT_FALSE(failed.machine.cuda.driver_version);
}

TEST_F(RealRun, CheckupPassesAndItsCeilingsReachLaterRuns) {
  const ScratchFolder disk;
  const Checkup checkup = check_machine({.scan = disk.path()});
  ASSERT_FALSE(checkup.self_tests.empty());
  for (const SelfTest& test : checkup.self_tests) EXPECT_TRUE(test.passed) << test.problem;
  EXPECT_FALSE(checkup.scan_file_system.empty());
  EXPECT_GT(checkup.ceilings.disk_read_bytes, 0);
  EXPECT_GT(checkup.ceilings.memory_bytes, 0);
  EXPECT_TRUE(is_empty(disk.path()));
  EXPECT_NE(report_text(run({.backend = BackendChoice::cpu})).find("% of probe"),
            std::string::npos);
}

TEST_F(RealRun, SelfTestRejectsEmptyScaledAndMirroredVolumes) {
  scan =
      simulated_scan(demo_phantom(self_test_radius_mm), circular_geometry(test_circle(96, views)));
  MemorySink sink;
  Reconstructor().run(scan, {.backend = BackendChoice::cpu}, sink);
  Volume& volume = *sink.volume();
  EXPECT_TRUE(judge_self_test(volume).passed);
  EXPECT_FALSE(judge_self_test(Volume(volume.grid())).passed);
  std::ranges::reverse(volume.voxels());
  EXPECT_FALSE(judge_self_test(volume).passed);
  std::ranges::reverse(volume.voxels());
  for (float& value : volume.voxels()) value *= 1.01F;
  EXPECT_FALSE(judge_self_test(volume).passed);
}

}  // namespace
}  // namespace feldspar::testing
