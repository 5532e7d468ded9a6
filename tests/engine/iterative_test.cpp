#include <random>
#include <valarray>

#include "recon/base/parallel.h"
#include "recon/catalogue/option_table.h"
#include "recon/engine/backends.h"
#include "recon/methods/iterative/operators.h"
#include "recon/methods/iterative/paged_operators.h"
#include "recon/methods/iterative/solver_state.h"
#include "tests/engine/on_backend.h"

namespace feldspar::testing {
namespace {

ON_BOTH_BACKENDS(Iterative);

/// Each voxel is the mean of eight points in it.
Volume voxelised(const Phantom& phantom, const Grid& grid, Frame frame = Frame::axis_z) {
  Volume volume(grid);
  parallel_for(grid.size[2], [&](std::int64_t k) {
    for (int j = 0; j < grid.size[1]; ++j) {
      for (int i = 0; i < grid.size[0]; ++i) {
        double sum = 0;
        for (int corner = 0; corner < 8; ++corner) {
          const auto side = [&](int bit) { return (corner & bit) != 0 ? 0.25 : -0.25; };
          sum += attenuation_at(
              phantom,
              to_scanner_frame(frame, grid.position(i + side(1), j + side(2), k + side(4))));
        }
        volume.voxels()[volume.offset(i, j, k)] = static_cast<float>(sum / 8);
      }
    }
  });
  return volume;
}

std::vector<CircularScan> awkward_circles(int pixels, int views) {
  std::vector circles(3, test_circle(pixels, views));
  circles[1].tilt_deg = 3;
  circles[1].slant_deg = -4;
  circles[1].axis_offset_px = 0.2 * pixels;
  circles[2].beam = Beam::parallel;
  circles[2].pixel_mm = {270.0 / pixels, 250.0 / pixels};
  return circles;
}

TEST_P(Iterative, ProjectionsOfAVoxelisedPhantomAreWithinOnePercentOfExact) {
  const Phantom phantom{{{5, -8, 3}, {90, 75, 80}, water_attenuation, 25},
                        {{40, 10, -20}, {20, 20, 30}, water_attenuation}};
  for (const Frame frame : {Frame::axis_z, Frame::axis_y}) {
    const Volume volume = voxelised(phantom, centred_grid({66, 61, 70}, {3, 3.1, 2.9}), frame);
    for (const CircularScan& circle : awkward_circles(61, 19)) {
      Scan scan = simulated_scan(phantom, circular_geometry(circle), {.rays_per_side = 2});
      scan.frame = frame;
      std::vector<double> shares(19, 1);
      const auto take = [&](const ProjectedView& view) {
        shares[view.index] = view.residual() / std::ranges::max(view.measured);
      };
      Reconstructor().project(volume, scan, {.backend = GetParam()}, {take, true});
      EXPECT_LT(std::ranges::max(shares), 0.01);
    }
  }
}

Buffer noise(Operators& operators, std::int64_t count) {
  std::mt19937 random(count);
  Buffer buffer = operators.allocate(count);
  operators.write(buffer.values, 1, [&](std::int64_t, std::span<float> piece) {
    for (float& value : piece) value = std::uniform_real_distribution(-0.9F, 1.1F)(random);
  });
  return buffer;
}

std::valarray<float> copy_of(Operators& operators, const Buffer& buffer) {
  std::valarray<float> copy(buffer.values.size());
  operators.reading(buffer.values, 1)([&](std::int64_t first, std::span<float> piece) {
    std::ranges::copy(piece, std::begin(copy) + first);
  });
  return copy;
}

TEST_P(Iterative, TilesAndPagesGiveWhatOneProjectorDoes) {
  Backends backends({});
  Recorder recorder;
  const auto operators = backends.choose({.backend = GetParam()}, recorder)
                             .workers.front()
                             .backend.start_operators(recorder, {});
  const Grid grid = centred_grid({23, 31, 27}, {9, 7, 8});
  for (const CircularScan& circle : awkward_circles(37, 11)) {
    // Each operator works on what the one before has made.
    const auto results = [&](Operators& on, std::int64_t tile_voxels) {
      const auto projector = tiled_projector(on, circular_geometry(circle), grid, tile_voxels);
      const Buffer pixels = on.allocate(std::int64_t{circle.columns} * circle.rows * 7);
      const Buffer adjoint = noise(on, grid.voxels());
      const Buffer plain = on.allocate(grid.voxels());
      projector->forward(adjoint.values, {2, 7}, pixels.values);
      projector->add_adjoint(pixels.values, {2, 7}, adjoint.values);
      projector->apply_ray_lengths(pixels.values, {2, 7}, RayLengths::divide);
      projector->backproject(pixels.values, {2, 7}, {.average = true}, plain.values);
      on.axpby(0.5F, adjoint.values, 1, plain.values);
      return std::array{copy_of(on, pixels), copy_of(on, adjoint), copy_of(on, plain)};
    };
    const auto whole = results(*operators, most_tile_voxels);
    const auto paged = paged_operators(*operators, 7, recorder);
    for (Operators* on : {operators.get(), paged.get()}) {
      const auto tiled = results(*on, grid.voxels() / 5);
      for (std::size_t i = 0; i < whole.size(); ++i)
        EXPECT_LT(
            std::sqrt(std::pow(tiled[i] - whole[i], 2.0F).sum() / (whole[i] * whole[i]).sum()),
            2e-4)
            << i;
    }
  }
}

TEST_P(Iterative, APagedDescentIsTheUsualOne) {
  Backends backends({});
  Recorder recorder;
  const auto operators = backends.choose({.backend = GetParam()}, recorder)
                             .workers.front()
                             .backend.start_operators(recorder, {});
  const Grid grid = centred_grid({23, 31, 27}, {9, 7, 8});
  const Geometry geometry = circular_geometry(test_circle(37, 11));
  const auto results = [&](Operators& on, std::int64_t tile_voxels) {
    const auto projector = tiled_projector(on, geometry, grid, tile_voxels);
    const Buffer pixels = on.allocate(std::int64_t{geometry.columns} * geometry.rows * 7);
    Buffer ahead = noise(on, grid.voxels()), gradient = noise(on, grid.voxels());
    const Buffer volume = noise(on, grid.voxels()), curvature = on.allocate(grid.voxels());
    on.axpby(0, volume.values, 0, curvature.values, 5000);
    for (int update = 0; update < 3; ++update) {
      projector->forward(ahead.values, {update, 7}, pixels.values);
      projector->backproject(pixels.values, {update, 7}, {.from_zero = true}, gradient.values);
      on.descend({shape_of(grid), 0.1F, 0.1F, 0.1F, 1, 1, 0.5F}, ahead.values, curvature.values,
                 gradient.values, volume.values);
      std::swap(ahead, gradient);
    }
    return std::valarray<float>(copy_of(on, ahead) + copy_of(on, volume));
  };
  const std::valarray<float> whole = results(*operators, most_tile_voxels);
  for (const std::int64_t tile_voxels : {grid.voxels(), grid.voxels() / 5}) {
    const auto paged = paged_operators(*operators, 7, recorder);
    EXPECT_LT(std::abs(results(*paged, tile_voxels) - whole).max(), 1e-3 * whole.max());
  }
}

TEST_P(Iterative, TheFirstVersionOfAKeptStateIsRead) {
  Backends backends({});
  Recorder recorder;
  const auto operators = backends.choose({.backend = GetParam()}, recorder)
                             .workers.front()
                             .backend.start_operators(recorder, {});
  const Buffer first = operators->allocate(3), second = operators->allocate(2);
  std::array<double, 1> number{};
  const File file = File::open(ENGINE_SAMPLES "/state-v1.bin");
  EXPECT_EQ(read_state(file, *operators, {{first.values, second.values}, number}), 7);
  EXPECT_EQ(number[0], 0.5);
  EXPECT_EQ(copy_of(*operators, first)[0], 1);
  EXPECT_EQ(copy_of(*operators, second)[1], 5);
  EXPECT_THROW(read_state(file, *operators, {{second.values, first.values}, number}), Error);
}

TEST_P(Iterative, TheTransposePassesTheDotProductTest) {
  Backends backends({});
  Recorder recorder;
  Backend& backend = backends.choose({.backend = GetParam()}, recorder).workers.front().backend;

  // The oblique grid makes rays run along each of its three axes.
  Grid oblique = centred_grid({23, 31, 27}, {9, 7, 8});
  for (Vec3& axis : oblique.axes) axis = rotated(axis, normalised({3, 1, 0}), 1.1);
  for (const Grid& grid : {centred_grid({23, 31, 27}, {9, 7, 8}), oblique}) {
    for (const CircularScan& circle : awkward_circles(37, 11)) {
      const auto operators = backend.start_operators(recorder, {});
      const auto projector = tiled_projector(*operators, circular_geometry(circle), grid);
      const Buffer x = noise(*operators, grid.voxels());
      const Buffer y = noise(*operators, std::int64_t{circle.columns} * circle.rows * 11);
      const Buffer projected = operators->allocate(std::ssize(y.values));
      const Buffer spread = operators->allocate(grid.voxels());
      projector->forward(x.values, {0, 11}, projected.values);
      projector->add_adjoint(y.values, {0, 11}, spread.values);
      EXPECT_NEAR(
          operators->dot(projected.values, y.values) / operators->dot(x.values, spread.values), 1,
          1e-5);
    }
  }
}

/// What the projector, or else its transpose, makes of noise.
Volume applied_to_noise(Backend& backend, bool forward, const Geometry& geometry,
                        const Grid& grid) {
  Recorder recorder;
  const auto operators = backend.start_operators(recorder, {});
  const auto projector = tiled_projector(*operators, geometry, grid);
  const ViewRange all{0, static_cast<int>(geometry.views.size())};
  const Grid stack{.size = {geometry.columns, geometry.rows, all.count}};
  Volume result(forward ? stack : grid);
  const Buffer from = noise(*operators, (forward ? grid : stack).voxels());
  const Buffer to = operators->allocate(result.grid().voxels());
  if (forward) {
    projector->forward(from.values, all, to.values);
  } else {
    projector->add_adjoint(from.values, all, to.values);
  }
  operators->reading(to.values, 1)([&](std::int64_t first, std::span<float> piece) {
    std::ranges::copy(piece, &result.voxels()[first]);
  });
  return result;
}

TEST(Projector, AndItsTransposeOnCudaEqualTheCpusInEveryValue) {
  SKIP_WITHOUT_GPU();
  Backends backends({});
  Recorder recorder;
  // From voxels that lie between the rays to those that many rays share.
  for (const auto& [voxel, times] : {std::pair{1.5, 7}, {3.0, 5}, {5.0, 3}, {9.0, 1}, {31.0, 1}}) {
    for (const double turn_rad : {0.0, 1.1}) {
      Grid grid =
          centred_grid({11L * times, 13L * times, 14L * times}, {voxel, 1.2 * voxel, 0.9 * voxel});
      for (Vec3& axis : grid.axes) axis = rotated(axis, normalised({3, 1, 0}), turn_rad);
      for (const CircularScan& circle : awkward_circles(53, 11)) {
        for (const bool forward : {true, false}) {
          const auto on = [&](BackendChoice choice) {
            return applied_to_noise(
                backends.choose({.backend = choice}, recorder).workers.front().backend, forward,
                circular_geometry(circle), grid);
          };
          const Volume expected = on(BackendChoice::cpu);
          EXPECT_LT(largest_difference(on(BackendChoice::cuda), expected), 3e-4 * peak(expected))
              << voxel << " mm, turned " << turn_rad << (forward ? ", forward" : "");
        }
      }
    }
  }
}

TEST_P(Iterative, APlainBackprojectionSumsEachVoxelsShadows) {
  const Phantom ball{{{10, 0, -5}, {100, 100, 100}, water_attenuation}};
  const Geometry geometry = circular_geometry(awkward_circles(160, 21)[1]);
  const Grid grid = centred_grid({11, 9, 10}, {6, 7, 8});
  MemorySink sink;
  Reconstructor().backproject(simulated_scan(ball, geometry), options_for(grid), sink);
  for (const Index3 voxel : {Index3{0, 0, 0}, {10, 3, 9}, {4, 8, 2}}) {
    double chords = 0;
    for (const View& view : geometry.views) {
      const Vec3 ray = normalised(grid.position(voxel[0], voxel[1], voxel[2]) - view.source);
      chords += 2 * std::sqrt(100 * 100 -
                              std::pow(length(cross(ball[0].centre_mm - view.source, ray)), 2));
    }
    EXPECT_NEAR(sink.volume()->at(voxel[0], voxel[1], voxel[2]) / (water_attenuation * chords), 1,
                2e-4);
  }
}

class FewViews : public OnBackend {
 protected:
  static Scan scan_of(const Exposure& exposure) {
    return simulated_scan(demo_phantom(100), circular_geometry(test_circle(96, 60)), exposure);
  }

  std::vector<double> residuals_of(const Scan& scan, MemorySink& sink,
                                   int finish_after = 1000) const {
    std::vector<double> residuals;
    Reconstructor().run(
        scan, options, sink, {},
        {.iteration = [&](const Iteration& iteration) { residuals.push_back(iteration.residual); },
         .finish_early = [&] { return std::ssize(residuals) >= finish_after; }});
    return residuals;
  }

  Grid grid = centred_grid({90, 90, 4}, {2.8, 2.8, 2.8});
  Options options = options_for(grid);
};
INSTANTIATE_TEST_SUITE_P(, FewViews, ::testing::Values(BackendChoice::cpu, BackendChoice::cuda),
                         backend_name);

TEST_P(FewViews, SartWithTotalVariationHalvesFdksError) {
  const Scan scan = scan_of({.photons = 5e3, .rays_per_side = 2});
  const Volume truth = voxelised(demo_phantom(100), grid);
  const double fdk_error = rms_difference(reconstruct(scan, options).volume, truth);
  options.method = "sart";
  options = with_options(options, {{"tv", "0.1"}});
  const Volume volume = reconstruct(scan, options).volume;
  EXPECT_LT(rms_difference(volume, truth), 0.5 * fdk_error);
  EXPECT_GE(std::ranges::min(volume.voxels()), 0);
}

TEST_P(FewViews, CglsNeverRaisesTheResidualAndFdkGivesItAHeadStart) {
  const Scan scan = scan_of({.photons = 1e5, .rays_per_side = 2});
  options.method = "cgls";
  options = with_options(options, {{"iterations", "20"}});
  MemorySink sink;
  const std::vector<double> from_zero = residuals_of(scan, sink);
  ASSERT_EQ(from_zero.size(), 20U);
  EXPECT_TRUE(std::ranges::is_sorted(from_zero, std::greater{}));
  EXPECT_NEAR(mean_in_ball(*sink.volume(), {}, 25) / water_attenuation, 1, 0.01);
  options = with_options(options, {{"start", "fdk"}, {"iterations", "1"}});
  EXPECT_LT(residuals_of(scan, sink).front(), 0.2 * from_zero.front());
}

TEST_P(FewViews, ARegionInsideTheObjectIsAsTrueAsTheWhole) {
  Scan scan = scan_of({.rays_per_side = 2});
  scan.frame = Frame::axis_y;
  Grid region = centred_grid({12, 3, 10}, {2.8, 2.8, 2.8});
  // The denser insert at (5, 60, -10) of the scanner's frame.
  region.origin = region.origin + Vec3{5, -10, -60};
  options = options_for(region);
  options.method = "sart";
  EXPECT_NEAR(mean_in_ball(reconstruct(scan, options).volume, {5, -10, -60}, 9) / water_attenuation,
              1.6, 0.016);
}

TEST_P(FewViews, FinishingEarlyKeepsTheVolumeOfTheIterationsDone) {
  const Scan scan = scan_of({});
  options.method = "sart";
  MemorySink sink;
  EXPECT_EQ(residuals_of(scan, sink, 2).size(), 2U);
  options = with_options(options, {{"iterations", "2"}});
  EXPECT_EQ(largest_difference(*sink.volume(), reconstruct(scan, options).volume), 0);
}

TEST_P(FewViews, AProblemThatDoesNotFitIsRefusedWithAVoxelSizeThatDoes) {
  const Scan scan = scan_of({});
  options = {.method = "cgls",

             .backend = GetParam(),
             .memory_limit_bytes = 6 << 20,
             .gpu_memory_limit_bytes = 6 << 20};
  options = with_options(options, {{"iterations", "1"}});
  const Error error = error_of([&] { reconstruct(scan, options); });
  ASSERT_TRUE(error.remedy().starts_with("Voxels of ")) << error.remedy();
  const double spacing = std::stod(error.remedy().substr(10));
  options.spacing_mm = {spacing, spacing, spacing};
  EXPECT_GT(peak(reconstruct(scan, options).volume), 0);
}

TEST_P(FewViews, ReprojectionSinglesOutAViewThatMoved) {
  Geometry moved = circular_geometry(test_circle(48, 60));
  moved.views[17].detector_centre = moved.views[17].detector_centre + moved.views[17].column_step;
  Scan scan = simulated_scan(demo_phantom(100), moved, {.rays_per_side = 2});
  scan.geometry = circular_geometry(test_circle(48, 60));
  options = {.backend = GetParam()};
  std::vector<double> residuals(60);
  const auto take = [&](const ProjectedView& view) { residuals[view.index] = view.residual(); };
  Reconstructor().project(reconstruct(scan, options).volume, scan, options, {take, true});
  const double of_moved = std::exchange(residuals[17], 0);
  EXPECT_GT(of_moved, 2 * std::ranges::max(residuals));
}

}  // namespace
}  // namespace feldspar::testing
