// Ways of computing one volume that must agree: slabs, kernels, back ends and pixel formats.

#include <limits>
#include <random>

#include "tests/engine/on_backend.h"

namespace feldspar::testing {
namespace {

ON_BOTH_BACKENDS(Consistency);

Scan demo_scan(const CircularScan& circle, const Exposure& exposure = {}) {
  return simulated_scan(demo_phantom(100), circular_geometry(circle), exposure);
}

struct Problem {
  CircularScan circle;
  Grid grid;
};

/// Odd sizes, wide cones, voxels from a third of a pixel to three, and grids that leave the field.
Problem random_problem(int seed) {
  std::mt19937 random(seed);
  const auto within = [&](double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
  };
  const auto count = [&](int low, int high) {
    return std::uniform_int_distribution(low, high)(random);
  };
  CircularScan circle = test_circle(count(50, 90), count(20, 150));
  circle.rows = count(30, 100);
  circle.source_to_axis_mm = within(500, 2500);
  circle.source_to_detector_mm = 1.5 * circle.source_to_axis_mm;
  circle.axis_offset_px = seed % 3 == 0 ? within(-15, 15) : 0.3;
  circle.central_row_px = within(0, circle.rows);
  circle.tilt_deg = seed % 5 == 0 ? 1.5 : seed % 6 == 2 ? -0.2 : seed == 4 ? 0.9 : 0;
  circle.slant_deg = seed % 10 == 0 ? 0.3 : 0;
  if (seed % 7 == 0) circle.angles_deg = even_angles_deg(70, -220);
  const double voxel =
      circle.pixel_mm[0] / 1.5 * (seed % 2 == 0 ? within(0.85, 1.15) : within(0.33, 3));
  const int widest = std::min(70, static_cast<int>(280 / voxel));
  Grid grid =
      centred_grid({count(5, widest), count(5, widest), count(17, 140)}, {voxel, voxel, voxel});
  grid.origin = grid.origin + Vec3{within(-20, 20), within(-20, 20), within(-20, 20)};
  return {circle, grid};
}

/// Of the peak. Across a leaning shadow, kernels interpolate in different orders.
double tolerance(const CircularScan& circle) { return circle.tilt_deg == 0 ? 1e-4 : 3e-3; }

TEST(CpuKernels, RunsEqualSingleSlicesOfTheGeneralKernel) {
  for (int seed = 1; seed <= 15; ++seed) {
    const auto [circle, grid] = random_problem(seed);
    const Scan scan = demo_scan(circle);
    const Result whole = reconstruct(scan, on_grid(grid, BackendChoice::cpu));
    EXPECT_EQ(whole.profile.kernel, circle.slant_deg != 0  ? "slanted"
                                    : circle.tilt_deg != 0 ? "tilted"
                                                           : "upright")
        << "seed " << seed;
    EXPECT_LT(largest_difference(whole.volume, slice_by_slice(scan, grid)),
              tolerance(circle) * peak(whole.volume))
        << "seed " << seed;
  }
}

TEST(CudaKernels, EveryVariantEqualsTheCpu) {
  SKIP_WITHOUT_GPU();
  int tile_runs = 0;
  for (const GpuTuning& tuning :
       {GpuTuning{
            .tile_slices = 32, .texture_slices = 8, .texture_block_width = 4, .batch_views = 64},
        {.tile_slices = 64,
         .texture_slices = 16,
         .texture_block_width = 16,
         .batch_views = 17,
         .filter_mebibytes = 1},
        {.tile_slices = 0, .texture_slices = 32, .texture_block_width = 32, .batch_views = 32}}) {
    Reconstructor gpu({.gpu_tuning = tuning});
    for (int seed = 1; seed <= 24; ++seed) {
      auto [circle, grid] = random_problem(seed);
      if (seed % 4 == 0) grid.size[2] = 128;
      const Scan scan = demo_scan(circle, {.i0 = seed % 2 * 60'000.0, .photons = 1e5});
      const Volume expected = reconstruct(scan, on_grid(grid, BackendChoice::cpu)).volume;
      const Result result = reconstruct(scan, on_grid(grid, BackendChoice::cuda), gpu);
      SCOPED_TRACE(result.profile.kernel + ", seed " + std::to_string(seed));
      // Tiles interpolate exactly; the texture units' shares have 8 bits.
      const bool tiles = result.profile.kernel.find("tiles") != std::string::npos;
      tile_runs += tiles ? 1 : 0;
      EXPECT_LT(largest_difference(result.volume, expected),
                (tiles ? tolerance(circle) : 3e-3) * peak(expected));
      EXPECT_LT(rms_difference(result.volume, expected), 2e-4 * peak(expected));
    }
  }
  EXPECT_GT(tile_runs, 16);
}

TEST_P(Consistency, ALeaningDetectorIsAsSharpAsInTheGeneralKernel) {
  for (const auto& [tilt, slant] : {std::pair{0.2, 0.0}, {-0.9, 0.0}, {2.0, 0.2}}) {
    CircularScan circle = test_circle(192, 120);
    circle.tilt_deg = tilt;
    circle.slant_deg = slant;
    const double voxel = circle.pixel_mm[0] / 1.5;
    const Vec3 centre{20, -10, 30};
    const Scan scan = simulated_scan({{centre, voxel * Vec3{1, 1, 1}, 1}},
                                     circular_geometry(circle), {.rays_per_side = 2});
    Grid grid = centred_grid({16, 16, 32}, {voxel, voxel, voxel});
    grid.origin = grid.origin + centre;
    const Result quick = reconstruct(scan, options_for(grid));
    const Volume general = slice_by_slice(scan, grid);
    EXPECT_EQ(quick.profile.kernel.find("general"), std::string::npos) << "tilt " << tilt;
    for (const int axis : {0, 2}) {
      EXPECT_LT(mtf50_along(general, axis), 0.45);
      EXPECT_NEAR(mtf50_along(quick.volume, axis) / mtf50_along(general, axis), 1, 0.01)
          << "tilt " << tilt << ", axis " << axis;
    }
  }
}

TEST_P(Consistency, ManySlabsEqualOne) {
  for (const auto& [frame, tilt] :
       {std::pair{Frame::axis_z, 0.0}, {Frame::axis_y, 0.0}, {Frame::axis_z, 2.0}}) {
    CircularScan circle = test_circle(96, 90);
    circle.tilt_deg = tilt;
    Scan scan = demo_scan(circle);
    scan.frame = frame;
    Options options = options_for(centred_grid({101, 97, 99}, {2.7, 2.7, 2.7}));
    options.mask = true;
    const Result one = reconstruct(scan, options);
    options.memory_limit_bytes = options.gpu_memory_limit_bytes = 3 << 20;
    const Result many = reconstruct(scan, options);
    EXPECT_EQ(one.profile.workload.slabs, 1);
    EXPECT_GT(many.profile.workload.slabs, 2);
    EXPECT_LT(largest_difference(one.volume, many.volume),
              (GetParam() == BackendChoice::cpu ? 1e-4 : tolerance(circle)) * peak(one.volume));
  }
}

TEST_P(Consistency, TheMaskClearsExactlyWhatSomeViewMisses) {
  const Scan scan = demo_scan(test_circle(64, 180));
  const Grid grid = centred_grid({75, 75, 75}, {4, 4, 4});
  Options options = options_for(grid);
  const Volume plain = reconstruct(scan, options).volume;
  options.mask = true;
  const Volume masked = reconstruct(scan, options).volume;
  std::vector<ProjectionMatrix> matrices;
  for (const View& view : scan.geometry->views)
    matrices.push_back(projection_matrix(*scan.geometry, view));
  std::mt19937 random(1);
  for (int round = 0; round < 3000; ++round) {
    const auto index = [&] { return static_cast<int>(random() % 75); };
    const std::array voxel{index(), index(), index()};
    double reach = 0;
    for (const ProjectionMatrix& matrix : matrices) {
      const DetectorPoint point = project(matrix, grid.position(voxel[0], voxel[1], voxel[2]));
      reach = std::max({reach, std::abs(point.column - 31.5), std::abs(point.row - 31.5)});
    }
    if (std::abs(reach - 32) < 0.05) continue;
    ASSERT_EQ(masked.at(voxel[0], voxel[1], voxel[2]),
              reach < 32 ? plain.at(voxel[0], voxel[1], voxel[2]) : 0);
  }
}

std::shared_ptr<MemorySource> mapped(const ProjectionSource& source, int views,
                                     const std::function<float(float, int view, int pixel)>& map) {
  StackLayout layout = source.layout();
  layout.views = views;
  auto result = std::make_shared<MemorySource>(layout);
  for (int view = 0; view < views; ++view) {
    const Image image = read_image(source, view);
    for (int pixel = 0; pixel < std::ssize(image.pixels); ++pixel) {
      result->pixels<float>(view)[pixel] = map(image.pixels[pixel], view, pixel);
    }
  }
  return result;
}

class SmallScan : public OnBackend {
 protected:
  Scan scan = demo_scan(test_circle(48, 60));
  std::shared_ptr<const ProjectionSource> integrals = scan.projections;
  Options options = options_for(centred_grid({40, 40, 6}, {5, 5, 5}));

  double difference_from_line_integrals(const Result& result) const {
    const Volume expected =
        reconstruct(demo_scan(test_circle(48, 60)), options_for(result.volume.grid())).volume;
    return largest_difference(result.volume, expected) / peak(expected);
  }
};
INSTANTIATE_TEST_SUITE_P(, SmallScan, ::testing::Values(BackendChoice::cpu, BackendChoice::cuda),
                         backend_name);

TEST_P(SmallScan, FlatAndDarkFieldsUndoTheDetectorsUnevenness) {
  const auto dark = [](int pixel) { return 100.0F + pixel % 7 * 30; };
  const auto beam = [](int pixel) { return 3000.0F + pixel % 11 * 200; };
  scan.facts = {};
  scan.projections = mapped(*integrals, 60, [&](float p, int, int pixel) {
    return dark(pixel) + beam(pixel) * std::exp(-p);
  });
  scan.flats = mapped(*integrals, 2, [&](float, int view, int pixel) {
    return dark(pixel) + beam(pixel) + (view == 0 ? 50 : -50);
  });
  scan.darks = mapped(*integrals, 1, [&](float, int, int pixel) { return dark(pixel); });
  EXPECT_LT(difference_from_line_integrals(reconstruct(scan, options)), 1e-4);
}

TEST_P(SmallScan, TransmissionNeedsSayingAndIsThenExact) {
  scan.facts = {};
  scan.projections = mapped(*integrals, 60, [](float p, int, int) { return std::exp(-p); });
  EXPECT_TRUE(reconstruct(scan, options).has_note("input-kind-doubt"));
  options.input_kind = InputKind::transmission;
  const Result result = reconstruct(scan, options);
  EXPECT_FALSE(result.has_note("input-kind-doubt"));
  EXPECT_LT(difference_from_line_integrals(result), 1e-4);
}

TEST_P(SmallScan, TheOpenBeamOfWholeCountsIsEstimatedFromAir) {
  scan = demo_scan(test_circle(48, 60), {.i0 = 51'234});
  scan.facts = {};
  const Result result = reconstruct(scan, options);
  EXPECT_TRUE(result.has_note("estimated-i0"));
  EXPECT_LT(difference_from_line_integrals(result), 1e-3);
  EXPECT_EQ(Reconstructor().prepare(scan, options).options.i0.value, 51'234);
}

TEST_P(SmallScan, PixelsThatAreNotNumbersTakeTheirNeighboursValues) {
  scan.projections = mapped(*integrals, 60, [](float p, int view, int pixel) {
    if (pixel != 23 * 48 + 24) return p;
    return view == 3 ? std::nanf("") : view == 9 ? std::numeric_limits<float>::infinity() : p;
  });
  EXPECT_LT(difference_from_line_integrals(reconstruct(scan, options)), 5e-3);
}

}  // namespace
}  // namespace feldspar::testing
