#include "recon/catalogue/option_table.h"
#include "tests/ui/jobs/job_test.h"
#include "tests/ui/support/bead_scan.h"
#include "ui/session/jobs/previewer.h"
#include "ui/session/jobs/runner.h"

namespace feldspar::testing {
namespace {

class Jobs : public JobTest {
 protected:
  Jobs() {
    QObject::connect(&runner, &Runner::finished, [this](const Result& made) { result = made; });
    QObject::connect(&runner, &Runner::failed, [this](const Failure& what) { failure = what; });
    QObject::connect(&previewer, &Previewer::previewed,
                     [this](const Preview& preview) { previews.push_back(preview); });
  }

  void start(const Options& options) {
    result.reset();
    failure.reset();
    runner.start({.open = [opened = OpenedScan{.scan = scan, .recipe = {.options = options}}] {
      return opened;
    }});
  }
  bool finish() {
    return wait_until([this] { return !runner.busy() && !previewer.busy(); });
  }

  void expect_true_values(const Volume& volume) const {
    EXPECT_NEAR(mean_in_ball(volume, {-20, 0, 0}, 30), water_attenuation, 1e-4);
    const Vec3 bead = from_scanner_frame(scan.frame, bead_mm);
    EXPECT_NEAR(mean_in_ball(volume, bead, 6), bead_attenuation, 1e-3);
  }

  void expect_previews_to_match_the_volume(const Options& options) {
    start(options);
    previewer.request(scan, options, 0.35);
    ASSERT_TRUE(finish() && result && previews.size() == 1);
    const Volume& slice = *previews.back().volume;
    const Grid& grid = slice.grid();
    const int axis = scan.frame == Frame::axis_z ? 2 : 1;
    ASSERT_EQ(grid.size[axis], 1);
    EXPECT_NEAR(grid.origin[axis], previews.back().height_mm, 1e-9);
    EXPECT_GT(peak(slice), 0.05) << "the slice should cut the bead";
    double worst = 0;
    for (std::int64_t n = 0; n < grid.voxels(); ++n) {
      Index3 index{n % grid.size[0], n / grid.size[0], n / grid.size[0]};
      index[axis] = previews.back().slice;
      worst =
          std::max<double>(worst, std::abs(slice.voxels()[n] - result->volume.resident()->at(
                                                                   index[0], index[1], index[2])));
    }
    EXPECT_LT(worst, 1e-4);
  }

  Scan scan = simulated_scan(bead_phantom(), circular_geometry(test_circle()));
  std::optional<Result> result;
  std::optional<Failure> failure;
  std::vector<Preview> previews;
  Runner runner;
  Previewer previewer;
};

TEST_F(Jobs, ARunReportsEveryVoxelOnceAndGivesTrueValues) {
  std::shared_ptr<const Volume> begun;
  std::int64_t filled = 0;
  double fraction = 0;
  QObject::connect(&runner, &Runner::volume_begun,
                   [&](const auto& volume, Frame) { begun = volume; });
  QObject::connect(&runner, &Runner::box_filled, [&](const Box& box) {
    filled += box.voxels();
    // Read while the run goes on, as the viewer does, for ThreadSanitizer to judge.
    EXPECT_TRUE(std::isfinite(begun->at(32, 32, box.first[2])));
  });
  QObject::connect(&runner, &Runner::progressed,
                   [&](const Progress& now) { fraction = now.fraction; });
  start({.backend = BackendChoice::cpu});
  ASSERT_TRUE(finish() && result);
  EXPECT_EQ(begun, result->volume.resident());
  EXPECT_EQ(filled, begun->grid().voxels());
  EXPECT_GT(fraction, 0);
  expect_true_values(*result->volume.resident());
}

TEST_F(Jobs, RunAndPreviewOnTheGpu) {
  start({});
  ASSERT_TRUE(finish() && result);
  if (result->profile->backend != "cuda") GTEST_SKIP() << result->profile->fallback_reason;
  expect_previews_to_match_the_volume({.backend = BackendChoice::cuda});
  expect_true_values(*result->volume.resident());
}

TEST_F(Jobs, APreviewHasTheValuesOfTheVolume) { expect_previews_to_match_the_volume({}); }

TEST_F(Jobs, APreviewLiesAcrossTheAxisInRtksFrameToo) {
  scan.frame = Frame::axis_y;
  expect_previews_to_match_the_volume({});
}

TEST_F(Jobs, PreviewsComeFromCachedRowsAndStaleRequestsAreDropped) {
  const auto source = std::make_shared<SlowSource>(scan.projections);
  source->slow = false;
  scan.projections = source;
  previewer.request(scan, {}, 0.5);
  ASSERT_TRUE(finish());
  const int reads = source->reads;

  previews.clear();
  Options options = with_options({}, {{"window", "hann"}});
  for (int step = 1; step <= 200; ++step) {
    options.axis_offset_px.value = step / 200.0;
    previewer.request(scan, options, 0.5);
  }
  ASSERT_TRUE(finish());
  EXPECT_LT(previews.size(), 100);
  EXPECT_EQ(previews.back().options, options);
  EXPECT_EQ(source->reads, reads);
}

TEST_F(Jobs, CancelEndsARunAndTheNextOneWorks) {
  const auto source = std::make_shared<SlowSource>(scan.projections);
  scan.projections = source;
  start({});
  ASSERT_TRUE(wait_until([&] { return source->reads > 0; }));
  runner.cancel();
  ASSERT_TRUE(finish() && failure);
  EXPECT_TRUE(failure->cancelled);
  EXPECT_FALSE(result);

  source->slow = false;
  start({});
  ASSERT_TRUE(finish() && result);
  expect_true_values(*result->volume.resident());
}

TEST_F(Jobs, AVolumeBeyondMemoryIsRefusedWithARemedy) {
  start({.size = Index3{4096, 4096, 16'384}, .spacing_mm = {{0.01, 0.01, 0.01}}});
  ASSERT_TRUE(finish() && failure);
  EXPECT_TRUE(failure->remedy.contains("Reconstruct to File")) << qPrintable(failure->message);
}

}  // namespace
}  // namespace feldspar::testing
