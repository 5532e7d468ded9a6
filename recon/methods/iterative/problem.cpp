#include "recon/methods/iterative/problem.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <numeric>

#include "recon/base/error.h"
#include "recon/base/text.h"
#include "recon/methods/fbp/ramp.h"
#include "recon/methods/iterative/iteration.h"
#include "recon/trajectories/visibility.h"

namespace feldspar {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

void order_views(Problem& problem, ViewRange used, int subset_views) {
  const int views = used.count;
  const int count = (views + subset_views - 1) / subset_views;
  // Golden-ratio steps never come back near a recent subset.
  int stride = std::max(1, static_cast<int>(std::lround(0.382 * count)));
  while (std::gcd(stride, count) != 1) ++stride;
  for (std::int64_t turn = 0; turn < count; ++turn) {
    const int first = static_cast<int>(problem.source_views.size());
    for (auto view = static_cast<int>(turn * stride % count); view < views; view += count) {
      problem.source_views.push_back(used.first + view);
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
        ray = ray / std::max(std::hypot(ray.x, ray.y), 1e-9);
        const Vec3 nearest = pixel - (pixel.x * ray.x + pixel.y * ray.y) * ray;
        const double rise = std::abs(ray.z) * radius_mm;
        heights = {std::min(heights[0], nearest.z - rise), std::max(heights[1], nearest.z + rise)};
      }
    }
  }
  return heights;
}

/// The block of a grid's voxels, which may lie outside it, whose centres enclose it and a cylinder.
Box voxels_around(const Grid& grid, double radius_mm, std::array<double, 2> heights) {
  const auto [bottom, top] = heights;
  Index3 first{};
  Index3 end = grid.size;
  const Grid field{.spacing = {2 * radius_mm, 2 * radius_mm, top - bottom},
                   .origin = {-radius_mm, -radius_mm, bottom}};
  for (const Vec3& corner : corners(field, {.size = {2, 2, 2}})) {
    const Vec3 place = in_steps(grid, corner - grid.origin);
    for (int axis = 0; axis < 3; ++axis) {
      // Across the axis the field ends in air, and a voxel reaches one step past its centre.
      const double slack = grid.axes[axis].z == 0 ? 0.999 : 0.001;
      first[axis] =
          std::min<std::int64_t>(first[axis], std::llround(std::floor(place[axis] + slack)));
      end[axis] =
          std::max<std::int64_t>(end[axis], std::llround(std::ceil(place[axis] - slack)) + 1);
    }
  }
  return {first, {end[0] - first[0], end[1] - first[1], end[2] - first[2]}};
}

Geometry resampled(Geometry geometry, const Raster& across, const Raster& down) {
  for (View& view : geometry.views) {
    view = {view.source,
            pixel_position(geometry, view, across((across.count - 1) / 2.0),
                           down((down.count - 1) / 2.0)),
            across.step * view.column_step, down.step * view.row_step};
  }
  geometry.columns = across.count;
  geometry.rows = down.count;
  return geometry;
}

/// The least and greatest `coordinate` on the detector of some points, in any view.
std::array<double, 2> span_of(const Geometry& geometry, double DetectorPoint::* coordinate,
                              const std::function<std::vector<Vec3>(const Bearings&)>& points) {
  std::array span{infinity, -infinity};
  for (const View& view : geometry.views) {
    const ProjectionMatrix matrix = projection_matrix(geometry, view);
    for (const Vec3& point : points(Bearings(geometry.beam, view))) {
      const double place = project(matrix, point).*coordinate;
      span = {std::min(span[0], place), std::max(span[1], place)};
    }
  }
  return span;
}

/// The rows that see a cylinder between two heights, up to `past` rows off the detector.
std::array<double, 2> rows_seeing(const Geometry& geometry, double radius_mm,
                                  std::array<double, 2> heights, double past) {
  const auto [first, last] = span_of(geometry, &DetectorPoint::row, [&](const Bearings& bearings) {
    std::vector<Vec3> points;
    for (const Vec3 way :
         {bearings.toward_source, -bearings.toward_source, bearings.across, -bearings.across}) {
      for (const double z : heights) points.push_back(radius_mm * way + z * rotation_axis);
    }
    return points;
  });
  const auto inside = [&](double row) { return std::clamp(row, -past, geometry.rows - 1 + past); };
  return {inside(std::floor(first + 1e-3)), inside(std::ceil(last - 1e-3))};
}

Raster raster_of(std::array<double, 2> span, double step) {
  // Finer pixels fill the outer ones, and coarser ones reach past them.
  const int count = static_cast<int>(std::ceil((span[1] - span[0]) / step - 1e-6)) + 1;
  return {(span[0] + span[1] - step * (count - 1)) / 2, step, count};
}

double orbit_mm(const Geometry& geometry) {
  const Vec3 source = geometry.views.front().source;
  return geometry.beam == Beam::cone ? std::hypot(source.x, source.y) : infinity;
}

double asked_margin(const Job& job) {
  const auto& ramp = job.options.of<RampOptions>();
  return ramp.extend_rows ? 0.25 : 2 * ramp.truncation_padding;
}

/// Rows are continued to the object's edge, except on an offset detector's short side.
std::array<double, 2> continued_columns(const Job& job, double radius_mm) {
  const Geometry& geometry = job.geometry;
  const double last = geometry.columns - 1;
  if (radius_mm == job.coverage.field_radius_mm || job.coverage.moving_detector ||
      !turns_about_axis(job.coverage.path))
    return {0, last};
  const double lateral = radius_mm / std::sqrt(1 - std::pow(radius_mm / orbit_mm(geometry), 2));
  const auto [left, right] =
      span_of(geometry, &DetectorPoint::column, [&](const Bearings& bearings) {
        return std::vector{lateral * bearings.across, -lateral * bearings.across};
      });
  const bool offset = job.coverage.offset_detector, axis_on_left = left + right < last;
  return {offset && axis_on_left ? 0 : std::min(0.0, std::floor(left)),
          offset && !axis_on_left ? last : std::max(last, std::ceil(right))};
}

double room_for_voxels(int volumes, std::int64_t pixels, const Capacity& capacity) {
  const std::int64_t bytes =
      capacity.separate_device_memory ? capacity.device_bytes : capacity.host_bytes;
  return (static_cast<double>(bytes) / sizeof(float) - pixels) / volumes;
}

double voxels_of(const Grid& grid) {
  return static_cast<double>(grid.size[0]) * grid.size[1] * grid.size[2];
}

std::array<double, 2> heights_of(const Grid& grid) {
  const auto [low, high] = std::ranges::minmax(corners(grid, {.size = grid.size}), {}, &Vec3::z);
  return {low.z, high.z};
}

/// Of a scan that climbs, those that see the grid or what shares rays with it.
ViewRange views_used(const Job& job, const Grid& grid) {
  if (!job.coverage.relay) return {0, static_cast<int>(job.geometry.views.size())};
  const Relay& relay = *job.coverage.relay;
  const double margin = (relay.up + relay.down) * relay.orbit_mm / 2,
               radius = job.coverage.field_radius_mm;
  const auto [low, high] = heights_of(grid);
  const Grid around{.spacing = {2 * radius, 2 * radius, high - low + 2 * margin},
                    .origin = {-radius, -radius, low - margin}};
  return Visibility(job.geometry).of(around, {.size = {2, 2, 2}}).views;
}

/// How far from the axis the rays cross a plate between these heights.
double plate_radius_mm(const Geometry& geometry, std::array<double, 2> heights) {
  double radius = 0;
  for (const View& view : thinned(geometry, 72).views) {
    for (int corner = 0; corner < 8; ++corner) {
      const Vec3 pixel = pixel_position(geometry, view, corner % 2 * (geometry.columns - 1.0),
                                        (corner >> 1) % 2 * (geometry.rows - 1.0));
      const Vec3 ray = ray_to(geometry.beam, view, pixel);
      const Vec3 point = pixel + (heights[corner / 4] - pixel.z) / ray.z * ray;
      radius = std::max({radius, std::abs(point.x), std::abs(point.y)});
    }
  }
  return radius;
}

/// The sizes of a problem's voxels and of the job's pixels, at the axis.
struct Scales {
  double column_mm, row_mm, voxel_mm, slice_mm;
  const Algorithm& algorithm;

  Scales(const Geometry& geometry, const Grid& grid, const Algorithm& chosen) : algorithm(chosen) {
    const View& view = geometry.views.front();
    const double at_axis = projection_matrix(geometry, view)[2][3];
    const bool level = grid.axes[0].z == 0 && grid.axes[1].z == 0;
    column_mm = length(view.column_step) * at_axis;
    row_mm = length(view.row_step) * at_axis;
    voxel_mm = std::min({grid.spacing.x, grid.spacing.y, level ? infinity : grid.spacing.z});
    slice_mm = level ? std::abs(grid.step(2).z) : voxel_mm;
  }

  /// In pixels, so that no voxel lies between the rays of a method that would miss it.
  double fine_step(double voxel, double pixel) const {
    return algorithm.ray_driven ? 1 / std::ceil(std::max(pixel / voxel - 0.1, 1.0)) : 1.0;
  }

  double column_step() const {
    return algorithm.averages_columns && voxel_mm >= 1.9 * column_mm
               ? std::floor(voxel_mm / column_mm + 0.1)
               : fine_step(voxel_mm, column_mm);
  }

  double row_step() const {
    if (algorithm.averages_columns && slice_mm >= 1.9 * row_mm)
      return std::floor(slice_mm / row_mm + 0.1);
    return slice_mm >= 4 * row_mm ? std::floor(slice_mm / row_mm / 2) : fine_step(slice_mm, row_mm);
  }
};

/// Each of these sets the problem's rasters, and returns the voxels that its model needs.
Box around_axis(Problem& problem, const Job& job, const Scales& scales) {
  const Geometry& geometry = problem.geometry;
  const double radius_mm = modelled_radius_mm(job, asked_margin(job));
  const auto crossed = [&] {
    return heights_crossed(resampled(geometry, problem.across, problem.down), radius_mm);
  };
  problem.across = raster_of(continued_columns(job, radius_mm), scales.column_step());
  problem.down = raster_of(rows_seeing(geometry, radius_mm, heights_of(problem.grid), 0), 1);
  if (voxels_around(problem.grid, radius_mm, crossed()).size[2] > 1) {
    // The outermost slices are ill determined, so they must not share rays with the wanted ones.
    const auto [bottom, top] = crossed();
    const double margin_mm = 3 * std::max(scales.slice_mm, scales.row_mm);
    // Repeated rows would contradict the views that really see there.
    const double past = job.coverage.relay ? 0 : std::ceil(margin_mm / scales.row_mm);
    const auto span = rows_seeing(geometry, radius_mm, {bottom - margin_mm, top + margin_mm}, past);
    double step = scales.row_step();
    // Rows halfway between slices cannot tell them apart, which matters only near the ends.
    if (scales.algorithm.ray_driven && span[1] - span[0] < 48)
      step = std::min(step, scales.fine_step(scales.slice_mm / 2, scales.row_mm));
    problem.down = raster_of(span, step);
  }
  return voxels_around(problem.grid, radius_mm, crossed());
}

Box from_any_side(Problem& problem, const Job& job, const Scales& scales) {
  const Geometry& geometry = problem.geometry;
  const Coverage& field = job.coverage;
  const double finest_mm = std::min(scales.voxel_mm, scales.slice_mm);
  problem.across =
      raster_of({0, geometry.columns - 1.0}, scales.fine_step(finest_mm, scales.column_mm));
  problem.down = raster_of({0, geometry.rows - 1.0}, scales.fine_step(finest_mm, scales.row_mm));
  if (field.plate_mm) {
    const auto [low, high] = heights_of(problem.grid);
    const std::array heights{std::min(low, field.plate_mm->front() + scales.slice_mm / 2),
                             std::max(high, field.plate_mm->back() - scales.slice_mm / 2)};
    return voxels_around(problem.grid,
                         std::min(plate_radius_mm(geometry, heights), 3 * field.field_radius_mm),
                         heights);
  }
  const double radius_mm = modelled_radius_mm(job, asked_margin(job));
  const auto [bottom, top] = heights_crossed(geometry, radius_mm);
  return voxels_around(problem.grid, radius_mm,
                       {std::max(bottom, field.field_bottom_mm - radius_mm),
                        std::min(top, field.field_top_mm + radius_mm)});
}

Box as_region(Problem& problem, const Scales& scales, std::int64_t margin) {
  const Geometry& geometry = problem.geometry;
  const Index3 size = problem.grid.size;
  const Box box{{-margin, -margin, -margin},
                {size[0] + 2 * margin, size[1] + 2 * margin, size[2] + 2 * margin}};
  const auto seeing = [&](double DetectorPoint::* coordinate, int pixels) {
    const auto [first, last] = span_of(geometry, coordinate, [&](const Bearings&) {
      const std::array points = corners(problem.grid, box);
      return std::vector(points.begin(), points.end());
    });
    return std::array{std::clamp(std::floor(first) - 1, 0.0, pixels - 1.0),
                      std::clamp(std::ceil(last) + 1, 0.0, pixels - 1.0)};
  };
  problem.across =
      raster_of(seeing(&DetectorPoint::column, geometry.columns), scales.column_step());
  problem.down = raster_of(seeing(&DetectorPoint::row, geometry.rows), scales.row_step());
  return box;
}

}  // namespace

double modelled_radius_mm(const Job& job, double margin) {
  const double field = job.coverage.field_radius_mm;
  return std::max(field, std::min(std::max(field * (1 + margin), job.object_radius_mm),
                                  0.6 * orbit_mm(job.geometry)));
}

Problem::Problem(const Job& job, const Algorithm& algorithm,
                 std::optional<std::int64_t> region_margin)
    : geometry{job.geometry.beam, job.geometry.columns, job.geometry.rows},
      grid(kernel_grid(job)),
      is_region(region_margin.has_value()) {
  const ViewRange used = views_used(job, grid);
  order_views(*this, used, algorithm.subset_views(used.count));
  for (const int view : source_views) geometry.views.push_back(job.geometry.views[view]);

  const Scales scales(geometry, grid, algorithm);
  const bool level_rays = job.coverage.path == Path::circle || job.coverage.relay;
  const Box grown = region_margin ? as_region(*this, scales, *region_margin)
                    : level_rays  ? around_axis(*this, job, scales)
                                  : from_any_side(*this, job, scales);
  const auto row = [&](double place) {
    return std::clamp(static_cast<int>(place), 0, geometry.rows - 1);
  };
  const double reach = std::max(down.step - 1, 0.0);
  rows.first = row(std::floor(down(0) - reach));
  rows.count = row(std::ceil(down(down.count - 1) + reach)) + 1 - rows.first;
  geometry = resampled(geometry, across, down);
  wanted = {{-grown.first[0], -grown.first[1], -grown.first[2]}, grid.size};
  grid.origin = grid.position(grown.first[0], grown.first[1], grown.first[2]);
  grid.size = grown.size;
}

bool fits(const Grid& grid, int volumes, std::int64_t pixels, const Capacity& capacity) {
  return voxels_of(grid) <= room_for_voxels(volumes, pixels, capacity);
}

void check_fit(const Grid& grid, int volumes, std::int64_t pixels, const Capacity& capacity,
               std::optional<double> coarser) {
  if (fits(grid, volumes, pixels, capacity)) return;
  const bool gpu = capacity.separate_device_memory;
  const std::int64_t bytes = gpu ? capacity.device_bytes : capacity.host_bytes;
  const double room = room_for_voxels(volumes, pixels, capacity);

  const auto needed = static_cast<std::int64_t>(
      std::min(1e18, sizeof(float) * (voxels_of(grid) * volumes + pixels)));
  const std::string cause = fmt::format(
      "Projecting {} voxels needs {} of {}memory at once; {} may be used.",
      fmt::join(grid.size, " × "), bytes_text(needed), gpu ? "GPU " : "", bytes_text(bytes));
  if (room < 1000 && !coarser)
    throw machine_error(cause,
                        "The projections alone are too large: bin them, or use fewer views.");
  if (!coarser) coarser = 1.05 * std::cbrt(voxels_of(grid) / room);
  throw machine_error(cause, fmt::format("Voxels of {:.3g} mm, about {:.0f} across, would fit.",
                                         *coarser * grid.spacing.x, grid.size[0] / *coarser));
}

}  // namespace feldspar
