// Indices past 2³².

#include "recon/base/os/system.h"
#include "recon/engine/backends.h"
#include "recon/methods/fbp/pipeline.h"
#include "tests/engine/on_backend.h"

namespace feldspar::testing {
namespace {

constexpr double water = water_attenuation;

class HugeVolume : public ::testing::TestWithParam<double> {};

TEST_P(HugeVolume, IsRightAtTheFarCorner) {
  SKIP_WITHOUT_GPU();
  constexpr std::int64_t needed_bytes = std::int64_t{24} << 30;
  if (std::min(available_host_bytes(), cuda_status().chosen_device()->memory_bytes) <
      needed_bytes) {
    GTEST_SKIP() << "It takes 24 GiB of memory, and as much on the GPU.";
  }
  const Grid grid = centred_grid({2048, 2048, 1088}, {0.05, 0.05, 0.05});
  ASSERT_GT(grid.voxels() - 48 * 2048 * 2048, std::int64_t{1} << 32);
  const Index3 first{2048 - 48, 2048 - 48, 1088 - 48};
  Grid corner = grid;
  corner.size = {48, 48, 48};
  corner.origin = grid.position(first[0], first[1], first[2]);
  // The ball's surface runs through the corner's first voxels, and its last voxel lies deep inside.
  const Vec3 centre = corner.origin + Vec3{4.6, 4.6, 4.6};
  CircularScan circle = test_circle(768, 96);
  circle.tilt_deg = GetParam();
  const Scan scan = simulated_scan({{centre, {7.5, 7.5, 7.5}, water}}, circular_geometry(circle));
  const Volume expected = slice_by_slice(scan, corner);

  // All in one slab, which no plan would choose, so that the kernels' own indices pass 2³² too.
  const Job job = Reconstructor().prepare(scan, on_grid(grid, BackendChoice::cuda));
  Recorder recorder;
  Backends backends({});
  auto [backend, capacity] = backends.choose(job.options, recorder).workers.front();
  capacity.host_bytes = 1 << 30;
  Plan plan = make_plan(job, capacity);
  plan.slabs = {{0, grid.size[2], {0, job.geometry.rows}}};
  const FdkSetup setup(job, survey_scan(job));
  const PassContext context{setup, plan, recorder, {}};
  const Events events;
  ProgressMeter meter(events, recorder, 1, 1);
  PlainQueue queue(grid.size[2]);
  MemorySink sink;
  sink.begin(grid);
  run_slabs({job, queue, sink, meter}, *backend.start_fdk(context), context);

  const Volume& volume = *sink.volume();
  double worst = 0;
  for (std::int64_t index = 0; index < corner.voxels(); ++index) {
    const std::int64_t place = volume.offset(first[0] + index % 48, first[1] + index / 48 % 48,
                                             first[2] + index / (48 * 48));
    worst = std::max<double>(worst, std::abs(volume.voxels()[place] - expected.voxels()[index]));
  }
  EXPECT_LT(worst, 0.003 * water);
  EXPECT_NEAR(volume.voxels().back(), water, 0.01 * water);
}

// Without and with a tilt, for both kernels.
INSTANTIATE_TEST_SUITE_P(, HugeVolume, ::testing::Values(0, 3));

}  // namespace
}  // namespace feldspar::testing
