// Plans for cards with little memory.

#include "recon/methods/fbp/plan.h"

#include "recon/cuda/fbp/tile_choice.h"
#include "recon/diagnostics/benchmarks/benchmark_cases.h"
#include "recon/methods/fbp/fdk_setup.h"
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

TEST(SmallCards, TuringGetsTilesAtOneVoxelAPixel) {
  constexpr SharedMemory turing{64 << 10, 64 << 10};
  for (const char* name : {"micro", "aligned", "askew"}) {
    BenchmarkCase subject = benchmark_case(name);
    subject.scan.angles_deg = even_angles_deg(16, 360);
    const Job job = make_job(simulated_scan(benchmark_phantom(), circular_geometry(subject.scan)),
                             on_grid(subject.grid, BackendChoice::cpu));
    const Plan plan{.slabs = {{.slices = subject.grid.size[2]}}};
    const SlabProjection volume = FdkSetup(job, {}).project_slab(plan.slabs.front());
    const TileShape shape = exact_tiles(volume, plan, 64, turing).value_or(TileShape{});
    EXPECT_EQ(shape.slices, 32) << name;
    EXPECT_LT(shape.shared_bytes() + TileShape::table_bytes, turing.of_block) << name;
  }
}

TEST(SmallCards, OneSlabBufferGivesTheSameVolumeAsTwo) {
  SKIP_WITHOUT_GPU();
  // With few views, waiting for each slab would cost more than thin slabs do.
  const Scan scan = simulated_scan(demo_phantom(100), circular_geometry(test_circle(64, 2880)));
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
