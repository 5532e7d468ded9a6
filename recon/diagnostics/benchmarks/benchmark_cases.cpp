#include "recon/diagnostics/benchmarks/benchmark_cases.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <random>

#include "recon/base/error.h"
#include "recon/base/parallel.h"

namespace feldspar {
namespace {

constexpr double ball_radius_mm = 100;

BenchmarkCase standard(std::string_view name, std::array<int, 2> detector, int views, int side) {
  const double pixel_mm = 400.0 / detector[0];
  const double voxel_mm = 264.0 / side;
  return {name,
          {.source_to_axis_mm = 1000,
           .source_to_detector_mm = 1500,
           .pixel_mm = {pixel_mm, pixel_mm},
           .columns = detector[0],
           .rows = detector[1],
           .angles_deg = even_angles_deg(views, 360)},
          centred_grid({side, side, side}, {voxel_mm, voxel_mm, voxel_mm})};
}

std::vector<BenchmarkCase> all_cases() {
  BenchmarkCase tilted = standard("tilted", {1248, 960}, 496, 512);
  tilted.scan.tilt_deg = 1;
  tilted.scan.slant_deg = 1;

  BenchmarkCase aligned = standard("aligned", {1024, 1024}, 1024, 1024);
  aligned.scan.tilt_deg = 0.2;

  BenchmarkCase askew = standard("askew", {1024, 1024}, 1024, 1024);
  askew.scan.tilt_deg = 2;
  askew.scan.slant_deg = 1;

  BenchmarkCase odd = standard("odd", {1001, 987}, 997, 1001);
  odd.scan.axis_offset_px = -313.3;
  odd.grid.size = {971, 1013, 899};
  odd.grid.origin = odd.grid.origin + Vec3{31, -17, 23};

  BenchmarkCase large_aligned = standard("large-aligned", {2048, 2048}, 2048, 2048);
  large_aligned.scan.tilt_deg = 0.2;

  // Three turns, each of which rises by the detector's height at the axis.
  BenchmarkCase helical = standard("helical", {1024, 512}, 1024, 1024);
  helical.arc_deg = 3 * 360;
  helical.scan.angles_deg = even_angles_deg(3 * 1024, helical.arc_deg);
  helical.scan.helix_rise_mm = 400.0 / 3;

  return {standard("small", {256, 256}, 360, 256),
          standard("clinical", {1248, 960}, 496, 512),
          tilted,
          standard("micro", {1024, 1024}, 1024, 1024),
          aligned,
          askew,
          odd,
          helical,
          standard("industrial", {2048, 2048}, 2048, 2048),
          large_aligned};
}

}  // namespace

std::span<const BenchmarkCase> benchmark_cases() {
  static const std::vector<BenchmarkCase> cases = all_cases();
  return cases;
}

const BenchmarkCase& benchmark_case(std::string_view name) {
  std::vector<std::string_view> names;
  for (const BenchmarkCase& known : benchmark_cases()) {
    if (known.name == name) return known;
    names.push_back(known.name);
  }
  throw input_error(fmt::format("There is no benchmark called \"{}\".", name),
                    fmt::format("Choose from {}.", fmt::join(names, ", ")));
}

Phantom benchmark_phantom() {
  return {{{}, {ball_radius_mm, ball_radius_mm, ball_radius_mm}, water_attenuation}};
}

Volume benchmark_volume(const Grid& grid) {
  Volume volume(grid);
  parallel_for(grid.size[2], [&](std::int64_t k) {
    for (std::int64_t j = 0; j < grid.size[1]; ++j) {
      for (std::int64_t i = 0; i < grid.size[0]; ++i) {
        const double depth = (ball_radius_mm - length(grid.position(i, j, k))) / grid.spacing.x;
        volume.voxels()[volume.offset(i, j, k)] =
            static_cast<float>(water_attenuation * std::clamp(depth + 0.5, 0.0, 1.0));
      }
    }
  });
  return volume;
}

Scan benchmark_scan(const CircularScan& circle, PixelType type) {
  // The ball looks the same from every side of a circle, and rows take their noise from random
  // places in one table, so 32 GiB of projections cost little more than their memory.
  const Geometry geometry = circular_geometry(circle);
  const auto ball = phantom_source(benchmark_phantom(), geometry);
  const Image level = read_image(*ball, 0);
  std::vector<float> noise(1 << 21);
  std::mt19937 random(1);
  std::normal_distribution<float> normal(0, 0.01F);
  for (float& value : noise) value = normal(random);

  const bool counts = type == PixelType::u16;
  const auto memory = std::make_shared<MemorySource>(
      StackLayout{circle.columns, circle.rows, static_cast<int>(circle.angles_deg.size()), type,
                  counts ? 65'535.0 : 0});
  parallel_for(memory->layout().views, [&](std::int64_t index) {
    const int view = static_cast<int>(index);
    std::mt19937 places(view);
    const Image risen = circle.helix_rise_mm == 0 ? Image{} : read_image(*ball, view);
    const Image& exact = circle.helix_rise_mm == 0 ? level : risen;
    const std::size_t width = circle.columns;
    for (std::size_t first = 0; first < exact.pixels.size(); first += width) {
      const auto row = std::span(exact.pixels).subspan(first, width);
      const auto row_noise = std::span(noise).subspan(places() % (noise.size() - width), width);
      if (counts) {
        std::ranges::transform(
            row, row_noise, &memory->pixels<std::uint16_t>(view)[first], [](float a, float b) {
              return static_cast<std::uint16_t>(std::lrint(benchmark_open_beam * std::exp(-a - b)));
            });
      } else {
        std::ranges::transform(row, row_noise, &memory->pixels<float>(view)[first], std::plus{});
      }
    }
  });

  Scan scan{
      .path = "benchmark", .format = "simulation", .geometry = geometry, .projections = memory};
  scan.facts.input_kind = {{counts ? InputKind::counts : InputKind::line_integrals}};
  if (counts) scan.facts.i0 = {{benchmark_open_beam}};
  return scan;
}

BenchmarkError benchmark_error(const Volume& volume) {
  struct Sums {
    double count = 0, errors = 0, squares = 0;
  };
  constexpr double radius_mm = 80;
  const Grid& grid = volume.grid();
  std::vector<Sums> slices(grid.size[2]);
  parallel_for(grid.size[2], [&](std::int64_t k) {
    Sums sums;
    for (std::int64_t j = 0; j < grid.size[1]; ++j) {
      const Vec3 start = grid.position(0, j, k);
      for (std::int64_t i = 0; i < grid.size[0]; ++i) {
        const Vec3 point = start + i * grid.step(0);
        if (dot(point, point) > radius_mm * radius_mm) continue;
        const double error = volume.at(i, j, k) - water_attenuation;
        sums = {sums.count + 1, sums.errors + error, sums.squares + error * error};
      }
    }
    slices[k] = sums;
  });
  Sums all;
  for (const Sums& sums : slices)
    all = {all.count + sums.count, all.errors + sums.errors, all.squares + sums.squares};
  return {all.errors / all.count, std::sqrt(all.squares / all.count)};
}

}  // namespace feldspar
