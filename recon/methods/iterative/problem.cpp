#include "recon/methods/iterative/problem.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <numeric>

#include "recon/base/error.h"
#include "recon/base/text.h"
#include "recon/trajectories/visibility.h"

namespace feldspar {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// Enough subsets to converge in a few passes, and enough views in each to be worth a launch.
int default_subset_views(int views) { return std::clamp(views / 60, 1, 16); }

void order_views(Problem& problem, int views, int subset_views) {
  const int count = (views + subset_views - 1) / subset_views;
  // Golden-ratio steps never come back near a recent subset.
  int stride = std::max(1, static_cast<int>(std::lround(0.382 * count)));
  while (std::gcd(stride, count) != 1) ++stride;
  for (std::int64_t turn = 0; turn < count; ++turn) {
    const int first = static_cast<int>(problem.source_views.size());
    for (auto view = static_cast<int>(turn * stride % count); view < views; view += count) {
      problem.source_views.push_back(view);
    }
    problem.subsets.push_back({first, static_cast<int>(problem.source_views.size()) - first});
  }
}

/// The heights at which the geometry's rays cross a cylinder about the axis.
std::array<double, 2> heights_crossed(const Geometry& geometry, double radius_mm) {
  std::array heights{infinity, -infinity};
  for (const View& view : geometry.views) {
    for (const double column : {0.0, geometry.columns / 2.0, geometry.columns - 1.0}) {
      for (const double row : {0.0, geometry.rows - 1.0}) {
        const Vec3 pixel = pixel_position(geometry, view, column, row);
        Vec3 ray = ray_to(geometry.beam, view, pixel);
        ray = ray / std::hypot(ray.x, ray.y);
        const Vec3 nearest = pixel - (pixel.x * ray.x + pixel.y * ray.y) * ray;
        const double rise = std::abs(ray.z) * radius_mm;
        heights = {std::min(heights[0], nearest.z - rise), std::max(heights[1], nearest.z + rise)};
      }
    }
  }
  return heights;
}

void grow_grid(Problem& problem, double radius_mm) {
  const auto [bottom, top] = heights_crossed(problem.geometry, radius_mm);
  Grid& grid = problem.grid;
  Index3 first{};
  Index3 end = grid.size;
  const Grid field{.spacing = {2 * radius_mm, 2 * radius_mm, top - bottom},
                   .origin = {-radius_mm, -radius_mm, bottom}};
  for (const Vec3& corner : corners(field, {.size = {2, 2, 2}})) {
    const Vec3 place = in_steps(grid, corner - grid.origin);
    for (int axis = 0; axis < 3; ++axis) {
      // A voxel reaches one step past its centre.
      first[axis] = std::min<std::int64_t>(first[axis], std::llround(std::ceil(place[axis])));
      end[axis] = std::max<std::int64_t>(end[axis], std::llround(std::floor(place[axis])) + 1);
    }
  }
  problem.wanted = {{-first[0], -first[1], -first[2]}, grid.size};
  grid.origin = grid.position(first[0], first[1], first[2]);
  for (int axis = 0; axis < 3; ++axis) grid.size[axis] = end[axis] - first[axis];
}

double voxels_of(const Grid& grid) {
  return static_cast<double>(grid.size[0]) * grid.size[1] * grid.size[2];
}

}  // namespace

Problem::Problem(const Job& job, std::optional<std::int64_t> subset_views)
    : geometry(job.geometry), grid(kernel_grid(job)) {
  rows = Visibility(geometry).of(grid, {.size = grid.size}).rows;

  const int views = static_cast<int>(geometry.views.size());
  order_views(*this, views, static_cast<int>(subset_views.value_or(default_subset_views(views))));
  geometry.rows = rows.count;
  for (int i = 0; i < views; ++i) {
    View& view = geometry.views[i] = job.geometry.views[source_views[i]];
    view.detector_centre = pixel_position(job.geometry, view, (geometry.columns - 1) / 2.0,
                                          rows.first + (rows.count - 1) / 2.0);
  }
  grow_grid(*this, job.coverage.field_radius_mm);
}

void check_fit(const Grid& grid, int volumes, std::int64_t pixels, const Capacity& capacity) {
  const bool gpu = capacity.separate_device_memory;
  const std::int64_t bytes = gpu ? capacity.device_bytes : capacity.host_bytes;
  const double room = (static_cast<double>(bytes) / sizeof(float) - pixels) / volumes;
  const double longest_side = gpu ? 2048 : infinity;  // The layers of a texture.
  const double side_excess = std::max(grid.size[0], grid.size[1]) / longest_side;
  if (voxels_of(grid) <= room && side_excess <= 1) return;

  const auto needed = static_cast<std::int64_t>(
      std::min(1e18, sizeof(float) * (voxels_of(grid) * volumes + pixels)));
  const std::string cause =
      fmt::format("Projecting {} voxels needs {} of {}memory at once; {} may be used{}.",
                  fmt::join(grid.size, " × "), bytes_text(needed), gpu ? "GPU " : "",
                  bytes_text(bytes), gpu ? ", for up to 2048 voxels across" : "");
  if (room < 1000)
    throw machine_error(cause,
                        "The projections alone are too large: bin them, or use fewer views.");
  const double coarser = 1.05 * std::max(side_excess, std::cbrt(voxels_of(grid) / room));
  throw machine_error(cause, fmt::format("Voxels of {:.3g} mm, about {:.0f} across, would fit.",
                                         coarser * grid.spacing.x, grid.size[0] / coarser));
}

}  // namespace feldspar
