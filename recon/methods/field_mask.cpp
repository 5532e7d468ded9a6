#include "recon/methods/field_mask.h"

#include <algorithm>
#include <functional>
#include <ranges>

#include "recon/base/parallel.h"
#include "recon/trajectories/detector_rows.h"

namespace feldspar {

FieldMask::FieldMask(const Job& job)
    : grid_(kernel_grid(job)),
      radius_mm_(job.coverage.field_radius_mm),
      bottom_mm_(job.coverage.field_bottom_mm),
      top_mm_(job.coverage.field_top_mm),
      bottom_slope_(job.coverage.bottom_slope),
      top_slope_(job.coverage.top_slope),
      walls_(job.coverage.walls) {}

void fill_past_ends(Volume& masked) {
  const std::span voxels = masked.voxels();
  const Index3 size = masked.grid().size;
  parallel_for(size[1], [&](std::int64_t j) {
    const auto fill = [&](std::int64_t k, std::int64_t from) {
      const std::span row = voxels.subspan(masked.offset(0, j, k), size[0]);
      std::ranges::transform(row, voxels.subspan(masked.offset(0, j, from)), row.begin(),
                             [](float own, float next) { return own == 0 ? next : own; });
    };
    for (std::int64_t k = 1; k < size[2]; ++k) fill(k, k - 1);
    for (std::int64_t k = size[2] - 2; k >= 0; --k) fill(k, k + 1);
  });
}

bool FieldMask::contains(Vec3 point) const {
  return in_cylinder(point) && std::ranges::all_of(walls_, [&](const Wall& wall) {
           return dot(wall.normal, point) <= wall.limit;
         });
}

void FieldMask::apply_walls(Vec3 start, std::span<float> row) const {
  const auto width = static_cast<double>(row.size());
  const auto [from, to] = chord_within(walls_, start, grid_.step(0), width);
  const auto first = static_cast<std::size_t>(std::clamp(std::ceil(from), 0.0, width));
  const auto end = static_cast<std::size_t>(std::clamp(std::floor(to) + 1, 0.0, width));
  std::ranges::fill(row.first(first), 0.0F);
  std::ranges::fill(row.subspan(end), 0.0F);
}

bool FieldMask::in_cylinder(Vec3 point) const {
  const double radius = std::sqrt(point.x * point.x + point.y * point.y);
  return radius <= radius_mm_ && point.z >= bottom_mm_ + bottom_slope_ * radius &&
         point.z <= top_mm_ - top_slope_ * radius;
}

void FieldMask::apply(const Box& rows, std::span<float> values) const {
  const std::int64_t width = grid_.size[0];
  const Vec3 step = grid_.step(0);
  for (std::int64_t j = 0; j < rows.size[1]; ++j) {
    const Vec3 start = grid_.position(0, rows.first[1] + j, rows.first[2]);
    const auto outside = [&](std::int64_t i) { return !in_cylinder(start + i * step); };
    // The field is convex, so a row is inside along one stretch. On a level row that stretch holds
    // the voxel nearest the axis, if any; an oblique row has to be searched.
    std::int64_t inner = 0;
    if (step.z == 0) {
      const double nearest = -(start.x * step.x + start.y * step.y) / dot(step, step);
      inner = std::clamp<std::int64_t>(std::llround(nearest), 0, width - 1);
    } else {
      while (inner < width - 1 && outside(inner)) ++inner;
    }
    const auto row = values.subspan(j * width, width);
    if (outside(inner)) {
      std::ranges::fill(row, 0.0F);
      continue;
    }
    const auto first =
        *std::ranges::partition_point(std::views::iota(std::int64_t{0}, inner), outside);
    const auto end =
        *std::ranges::partition_point(std::views::iota(inner, width), std::not_fn(outside));
    std::ranges::fill(row.first(first), 0.0F);
    std::ranges::fill(row.subspan(end), 0.0F);
    if (!walls_.empty()) apply_walls(start, row);
  }
}

}  // namespace feldspar
