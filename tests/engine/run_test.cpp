// A run's plan, events, failures and caches.

#include <atomic>

#include "recon/base/scratch_space.h"
#include "tests/engine/on_backend.h"

namespace feldspar::testing {
namespace {

ON_BOTH_BACKENDS(Runs);

/// Stands for files: counts what is read, and may fail at one view.
class WatchedSource final : public ProjectionSource {
 public:
  WatchedSource(std::shared_ptr<const ProjectionSource> source, Access access)
      : source_(std::move(source)), access_(access) {}

  StackLayout layout() const override { return source_->layout(); }
  Access access() const override { return access_; }
  std::string name(int view) const override { return source_->name(view); }
  void read(int view, RowRange rows, std::span<std::byte> out) const override {
    if (view == failing_view) throw input_error("The file has gone.", "Put it back.");
    ++reads;
    source_->read(view, rows, out);
  }

  mutable std::atomic<int> reads = 0;
  int failing_view = -1;

 private:
  std::shared_ptr<const ProjectionSource> source_;
  Access access_;
};

Scan small_scan() {
  return simulated_scan(demo_phantom(100), circular_geometry(test_circle(64, 60)));
}

std::shared_ptr<WatchedSource> watch(Scan& scan, Access access) {
  auto source = std::make_shared<WatchedSource>(scan.projections, access);
  scan.projections = source;
  return source;
}

const Grid cube = centred_grid({96, 96, 96}, {2.5, 2.5, 2.5});

TEST_P(Runs, ThePlanCoversEverySliceOnceWithinTheLimits) {
  const Scan scan = small_scan();
  Reconstructor reconstructor;
  for (const std::int64_t limit : {1 << 20, 2 << 20, 5 << 20, 100 << 20}) {
    Options options = options_for(cube);
    options.memory_limit_bytes = options.gpu_memory_limit_bytes = limit;
    const Plan plan = reconstructor.plan(reconstructor.prepare(scan, options));
    EXPECT_LE(std::max(plan.host_bytes, plan.device_bytes), limit);
    std::int64_t next = 0;
    for (const Slab& slab : plan.slabs)
      EXPECT_EQ(std::exchange(next, next + slab.slices), slab.first_slice);
    EXPECT_EQ(next, 96);
  }
}

TEST_P(Runs, ASliceBeyondTheLimitIsRefused) {
  Options options = options_for(centred_grid({2000, 2000, 2}, {0.1, 0.1, 0.1}));
  options.memory_limit_bytes = options.gpu_memory_limit_bytes = 1 << 20;
  const Error error = error_of([&] { reconstruct(small_scan(), options); });
  EXPECT_EQ(error.kind(), ErrorKind::machine);
  EXPECT_NE(error.remedy().find("memory-limit"), std::string::npos);
}

TEST_P(Runs, AFailedReadIsProfiledAndTheNextRunIsRight) {
  Scan scan = small_scan();
  const Volume expected = reconstruct(scan, options_for(cube)).volume;
  const auto source = watch(scan, Access::rows);
  source->failing_view = 41;
  Reconstructor reconstructor;
  MemorySink sink;
  Profile last;
  error_of([&] {
    reconstructor.run(scan, options_for(cube), sink, {},
                      {.profile = [&](const Profile& profile) { last = profile; }});
  });
  EXPECT_EQ(last.error, "The file has gone.");
  EXPECT_GT(last.total(Stage::read).calls, 0);
  source->failing_view = -1;
  EXPECT_EQ(
      largest_difference(reconstruct(scan, options_for(cube), reconstructor).volume, expected), 0);
}

TEST_P(Runs, ImagesThatDoNotFitTheMemoryAreStillDecodedOnce) {
  if (!scratch_folder(16 << 20)) GTEST_SKIP() << "No disk has room for temporary files.";
  Scan scan = small_scan();
  Options options = options_for(cube);
  const Volume whole = reconstruct(scan, options).volume;
  const auto source = watch(scan, Access::whole_images);
  options.memory_limit_bytes = options.gpu_memory_limit_bytes = 1 << 20;
  const Result result = reconstruct(scan, options);
  EXPECT_GE(result.profile.workload.slabs, 4);
  EXPECT_LE(source->reads, 60 + 13);  // With those of the survey.
  EXPECT_LT(largest_difference(result.volume, whole), 1e-4 * peak(whole));
}

TEST_P(Runs, AStopEndsItAsInterrupted) {
  std::stop_source stop;
  MemorySink sink;
  const Events events{.progress = [&](const Progress&) { stop.request_stop(); }};
  const Error error = error_of([&] {
    Reconstructor().run(small_scan(), options_for(cube), sink, stop.get_token(), events);
  });
  EXPECT_EQ(error.kind(), ErrorKind::interrupted);
}

TEST_P(Runs, WholeImagesAreDecodedOnceForManySlabs) {
  Scan scan = small_scan();
  const auto source = watch(scan, Access::whole_images);
  Options options = options_for(cube);
  options.memory_limit_bytes = options.gpu_memory_limit_bytes = 3 << 20;
  EXPECT_GT(reconstruct(scan, options).profile.workload.slabs, 1);
  EXPECT_EQ(source->reads, 60);
}

TEST_P(Runs, RtksFrameHoldsTheSameVoxelsPermuted) {
  Scan scan = small_scan();
  Options options = options_for(centred_grid({190, 181, 37}, {1.5, 1.5, 6.9}));
  options.mask = true;
  const Volume about_z = reconstruct(scan, options).volume;
  scan.frame = Frame::axis_y;
  set_grid(options, centred_grid({190, 37, 181}, {1.5, 6.9, 1.5}));
  const Volume about_y = reconstruct(scan, options).volume;
  Volume permuted(about_z.grid());
  for (int k = 0; k < 37; ++k) {
    for (int j = 0; j < 181; ++j) {
      for (int i = 0; i < 190; ++i)
        permuted.voxels()[permuted.offset(i, j, k)] = about_y.at(i, k, 180 - j);
    }
  }
  EXPECT_LT(largest_difference(permuted, about_z), 1e-3 * peak(about_z));
}

TEST(RepeatedImage, LengthensAnAssumedArcAndIsAWarningForATypedOne) {
  CircularScan circle = test_circle(96, 60);
  Options options{
      .source_to_axis_mm = 1000, .source_to_detector_mm = 1500, .pixel_mm = circle.pixel_mm};
  const auto prepared = [&] {
    const Scan scan{.projections = phantom_source(demo_phantom(100), circular_geometry(circle),
                                                  {.photons = 1e5})};
    return Reconstructor().prepare(scan, options);
  };
  EXPECT_EQ(angle_step_deg(prepared().facts), 6);
  circle.angles_deg.push_back(360);
  EXPECT_NEAR(*angle_step_deg(prepared().facts), 6, 1e-9);
  options.arc_deg = 360;
  const Job typed = prepared();
  EXPECT_NEAR(*angle_step_deg(typed.facts), 360.0 / 61, 1e-9);
  EXPECT_EQ(std::ranges::count(typed.notes, "repeated-view", &Note::id), 1);
}

}  // namespace
}  // namespace feldspar::testing
