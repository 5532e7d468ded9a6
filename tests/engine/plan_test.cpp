// Plans for cards with little memory.

#include "recon/methods/fbp/plan.h"

#include "tests/engine/on_backend.h"

namespace feldspar::testing {
namespace {

TEST(SmallCards, AVolumeOf4096CubedGetsSlabsThatFillTheKernelsRuns) {
  const Scan scan = simulated_scan({{{}, {50, 50, 50}, water_attenuation}},
                                   circular_geometry(test_circle(4096, 64)));
  Job job = Reconstructor().prepare(
      simulated_scan(demo_phantom(100), circular_geometry(test_circle())), {});
  job.projections = scan.projections;
  job.geometry = *scan.geometry;
  job.grid = centred_grid({4096, 4096, 4096}, {0.0645, 0.0645, 0.0645});
  for (const std::int64_t usable_mebibytes : {3000, 4600}) {
    const Plan plan = make_plan(job, {.separate_device_memory = true,
                                      .host_bytes = std::int64_t{8} << 30,
                                      .device_bytes = usable_mebibytes << 20,
                                      .batch_views = 64,
                                      .filter_bytes = 16 << 20,
                                      .updates_per_s = 3e10,
                                      .filtered_pixels_per_s = 4e9,
                                      .transfer_bytes_per_s = 2e10});
    EXPECT_EQ(plan.most_slices(), 32) << usable_mebibytes;
    EXPECT_GE(plan.batch_views, 8) << usable_mebibytes;
    EXPECT_LE(plan.device_bytes, usable_mebibytes << 20);
  }
}

TEST(SmallCards, OneSlabBufferGivesTheSameVolumeAsTwo) {
  SKIP_WITHOUT_GPU();
  const Scan scan = simulated_scan(demo_phantom(100), circular_geometry(test_circle()));
  Options options = on_grid(centred_grid({512, 512, 96}, {0.5, 0.5, 0.5}), BackendChoice::cuda);
  const Result roomy = reconstruct(scan, options);
  // A slab of 32 slices takes 32 MiB.
  options.gpu_memory_limit_bytes = 50 << 20;
  const Result tight = reconstruct(scan, options);
  EXPECT_EQ(tight.profile.workload.slabs, 3);
  EXPECT_LT(largest_difference(roomy.volume, tight.volume), 1e-4 * peak(roomy.volume));
}

}  // namespace
}  // namespace feldspar::testing
