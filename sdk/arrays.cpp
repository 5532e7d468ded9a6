#include <fmt/ranges.h>

#include <algorithm>

#include "recon/base/size_limits.h"
#include "sdk/internals.h"

namespace feldspar::v1 {
namespace {

/// The lowest value's place, and the one after the highest.
std::pair<const float*, const float*> extent_of(const ArrayView& array) {
  const std::initializer_list<const float*> corners{array.row(0, 0), array.row(0, array.rows - 1),
                                                    array.row(array.planes - 1, 0),
                                                    array.row(array.planes - 1, array.rows - 1)};
  return {std::min(corners), std::max(corners) + array.columns};
}

}  // namespace

Grid public_grid(const feldspar::Grid& grid) {
  return {.size = grid.size,
          .spacing_mm = public_vector(grid.spacing),
          .origin_mm = public_vector(grid.origin),
          .axes = {public_vector(grid.axes[0]), public_vector(grid.axes[1]),
                   public_vector(grid.axes[2])}};
}

feldspar::Grid engine_grid(const Grid& grid) {
  feldspar::Grid result{grid.size, to_vec3(grid.spacing_mm), to_vec3(grid.origin_mm)};
  if (grid.axes != Grid{}.axes) {
    for (int axis = 0; axis < 3; ++axis) result.axes[axis] = normalised(to_vec3(grid.axes[axis]));
  }
  if (std::ranges::min(grid.size) < 1 || std::ranges::max(grid.size) > max_volume_side) {
    throw input_error(
        fmt::format("A grid of {} voxels is outside the limits.", fmt::join(grid.size, " × ")),
        fmt::format("Give 1 to {} voxels a side.", max_volume_side));
  }
  const double voxel = dot(result.step(0), cross(result.step(1), result.step(2)));
  if (!(std::ranges::min(grid.spacing_mm) > 0) || !std::isnormal(voxel) ||
      !std::isfinite(length(result.origin))) {
    throw input_error("The grid's voxels have no size or no place.",
                      "Give a positive spacing in mm, a finite origin and three independent axes.");
  }
  return result;
}

ArrayView engine_array(const Input& array) {
  const auto [planes, rows, columns] = array.shape;
  if (array.data == nullptr || std::ranges::min(array.shape) < 1)
    throw input_error("An array is empty.", "Give one with values along all three axes.");
  const auto [plane_stride, row_stride] =
      array.strides.value_or(std::array{rows * columns, columns});
  // The step along an axis of one value means nothing, and some libraries leave it at 1.
  const ArrayView view{const_cast<float*>(array.data),
                       planes,
                       rows,
                       columns,
                       planes == 1 ? rows * columns : plane_stride,
                       rows == 1 ? columns : row_stride,
                       array.gpu,
                       array.stream};
  if (view.card >= 0 && view.row_stride < columns)
    throw input_error("The rows of an array on a GPU overlap or run backward.",
                      "Give a contiguous copy.");
  return view;
}

ArrayView engine_array(const Output& array) {
  const ArrayView view =
      engine_array(Input{array.data, array.shape, array.strides, array.gpu, array.stream});
  const std::int64_t plane_step = std::abs(view.plane_stride), row_step = std::abs(view.row_stride);
  const bool by_planes =
      row_step >= view.columns && plane_step >= (view.rows - 1) * row_step + view.columns;
  const bool by_rows =
      plane_step >= view.columns && row_step >= (view.planes - 1) * plane_step + view.columns;
  if (!by_planes && !by_rows && view.planes > 1 && view.rows > 1)
    throw input_error("The values of the output array share their memory.",
                      "Give a contiguous one.");
  return view;
}

void require_apart(const ArrayView& input, const ArrayView& output) {
  const auto [first, end] = extent_of(input);
  const auto [other_first, other_end] = extent_of(output);
  if (input.card == output.card && std::less{}(first, other_end) && std::less{}(other_first, end))
    throw input_error("The output array overlaps the input.", "Give it memory of its own.");
}

}  // namespace feldspar::v1
