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

bool FieldMask::in_cylinder(Vec3 point) const {
  const double radius = std::sqrt(point.x * point.x + point.y * point.y);
  return radius <= radius_mm_ && point.z >= bottom_mm_ + bottom_slope_ * radius &&
         point.z <= top_mm_ - top_slope_ * radius;
}

std::array<int, 2> FieldMask::kept(std::int64_t j, std::int64_t k) const {
  const auto width = static_cast<int>(grid_.size[0]);
  const Vec3 start = grid_.position(0, j, k), step = grid_.step(0);
  const auto outside = [&](int i) { return !in_cylinder(start + i * step); };
  // The field is convex, so a row is inside along one stretch. On a level row that stretch holds
  // the voxel nearest the axis, if any; an oblique row has to be searched.
  int inner = 0;
  if (step.z == 0) {
    const double nearest = -(start.x * step.x + start.y * step.y) / dot(step, step);
    inner = static_cast<int>(std::clamp(std::round(nearest), 0.0, width - 1.0));
  } else {
    while (inner < width - 1 && outside(inner)) ++inner;
  }
  if (outside(inner)) return {};
  const int first = *std::ranges::partition_point(std::views::iota(0, inner), outside);
  const int end =
      *std::ranges::partition_point(std::views::iota(inner, width), std::not_fn(outside));
  if (walls_.empty()) return {first, end};
  const auto [from, to] = chord_within(walls_, start, step, width);
  const auto within = [&](double i) { return static_cast<int>(std::clamp<double>(i, first, end)); };
  return {within(std::ceil(from)), within(std::floor(to) + 1)};
}

void FieldMask::apply(const Box& rows, std::span<float> values) const {
  for (std::int64_t j = 0; j < rows.size[1]; ++j) {
    const auto row = values.subspan(j * grid_.size[0], grid_.size[0]);
    const auto [first, end] = kept(rows.first[1] + j, rows.first[2]);
    std::ranges::fill(row.first(first), 0.0F);
    std::ranges::fill(row.subspan(end), 0.0F);
  }
}

}  // namespace feldspar
