#include "recon/diagnostics/report/compare.h"

#include <gtest/gtest.h>

#include "tests/profile/reports.h"

namespace feldspar::testing {
namespace {

std::string verdict(const RunReport& a, const RunReport& b) {
  return compare(a, b).findings.at(0).message;
}

// The shape of a report from RTK's users: a better card, whose backprojection is a little faster
// and whose ramp filter is twice as slow.
RunReport older_card() { return gpu_run({.ramp = 20, .backproject = 25}); }
RunReport newer_card() {
  RunReport report = gpu_run({.ramp = 40, .backproject = 22});
  report.machine.gpus[0].name = "NVIDIA GeForce RTX 4090";
  return report;
}

TEST(Compare, BlamesTheRampFilterOfTheBetterCard) {
  const Comparison comparison = compare(older_card(), newer_card());
  EXPECT_EQ(comparison.findings.at(0).message,
            "B is 17.0 s slower than A, and the largest cause is the ramp filter.");
  EXPECT_NEAR(comparison.findings[0].lost_s, 17, 1e-6);
  EXPECT_EQ(comparison.stages.front().name, "ramp");
  EXPECT_EQ(comparison.stages.back().name, "backproject");
  ASSERT_EQ(comparison.differences.size(), 1U);
  EXPECT_EQ(comparison.differences[0].b, "NVIDIA GeForce RTX 4090");
}

TEST(Compare, WorksEitherWayRoundAndWithoutTimelines) {
  RunReport a = newer_card();
  RunReport b = older_card();
  a.profile.spans.clear();
  b.profile.spans.clear();
  EXPECT_EQ(verdict(a, b), "A is 17.0 s slower than B, and the largest cause is the ramp filter.");
}

TEST(Compare, MoreWorkIsNoLoss) {
  const RunReport doubled =
      gpu_run({.read = 2, .upload = 0.8, .ramp = 2, .backproject = 8, .write = 2, .work_scale = 2});
  EXPECT_EQ(verdict(gpu_run(), doubled),
            "A and B take about equally long for the same amount of work.");
  EXPECT_EQ(compare(gpu_run(), gpu_run()).findings.at(0).id, "no-difference");
}

TEST(Compare, ScalingFindsTheLossInALargerJob) {
  const Comparison comparison = compare(
      gpu_run(),
      gpu_run(
          {.read = 4, .upload = 1.6, .ramp = 12, .backproject = 16, .write = 4, .work_scale = 4}));
  EXPECT_EQ(comparison.stages.front().name, "ramp");
  EXPECT_NEAR(comparison.stages.front().b_s, 12, 1e-9);
  EXPECT_NEAR(comparison.stages.front().loss_s(), 2, 1e-9);
}

TEST(Compare, RowsReadAgainForMoreSlabsAreALoss) {
  RunReport cramped = gpu_run({.read = 16, .work_scale = 8});
  cramped.profile.workload = gpu_run().profile.workload;
  cramped.profile.workload.slabs = 40;
  const Findings findings = compare(gpu_run(), cramped).findings;
  EXPECT_TRUE(findings.at(0).message.ends_with("the read stage."));
  EXPECT_EQ(findings.at(1).id, "gpu-memory");
}

TEST(Compare, DoesNotBlameALossThatOverlapHides) {
  EXPECT_TRUE(verdict(gpu_run(), gpu_run({.read = 4, .write = 2.5})).ends_with("the write stage."));
}

TEST(Compare, SaysSoIfNoStageExplainsTheGap) {
  RunReport idle = gpu_run();
  idle.profile.wall_s += 5;
  EXPECT_EQ(compare(gpu_run(), idle).findings.at(0).id, "unexplained-gap");
}

TEST(Compare, AddsUpTheStepsOfADetailedProfile) {
  RunReport detailed = gpu_run({.ramp = 2});
  StageTotal& ramp = *std::ranges::find(detailed.profile.stages, Stage::ramp, &StageTotal::stage);
  ramp = {.stage = Stage::ramp_fft, .calls = 2, .busy_s = 1.5, .work = 2 * ramp.work};
  detailed.profile.stages.push_back(
      {.stage = Stage::ramp_store, .calls = 1, .busy_s = 0.5, .work = ramp.work / 2});
  const StagePair worst = compare(gpu_run(), detailed).stages.front();
  EXPECT_EQ(worst.name, "ramp");
  EXPECT_NEAR(worst.loss_s(), 1, 1e-9);
}

TEST(Compare, KeepsStagesThatOnlyOneRunHas) {
  RunReport cropped = gpu_run();
  cropped.foreign_stages.push_back({"crop", {.calls = 1, .busy_s = 3}});
  cropped.profile.wall_s += 3;
  EXPECT_TRUE(verdict(gpu_run(), cropped).ends_with("the crop stage."));
}

}  // namespace
}  // namespace feldspar::testing
