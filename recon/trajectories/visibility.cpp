#include "recon/trajectories/visibility.h"

#include <algorithm>

namespace feldspar {

Visibility::Visibility(const Geometry& geometry) : rows_(geometry.rows) {
  for (const View& view : geometry.views) matrices_.push_back(projection_matrix(geometry, view));
}

Sight Visibility::of(const Grid& grid, const Box& box) const {
  const auto points = corners(grid, box);
  // The slack covers the kernels' single precision.
  constexpr double slack = 0.01;
  double low = HUGE_VAL;
  double high = -low;
  ViewRange views;
  for (int view = 0; view < std::ssize(matrices_); ++view) {
    std::array<double, 8> rows{};
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = project(matrices_[view], points[i]).row;
    const auto [top, bottom] = std::ranges::minmax(rows);
    low = std::min(low, top);
    high = std::max(high, bottom);
    if (bottom + slack < -2 || top - slack > rows_ + 1) continue;
    if (views.count == 0) views.first = view;
    views.count = view + 1 - views.first;
  }
  const int first = static_cast<int>(std::clamp(std::floor(low - slack), 0.0, rows_ - 1.0));
  const int last = static_cast<int>(std::clamp(std::ceil(high + slack), 0.0, rows_ - 1.0));
  return {{views.first, std::max(1, views.count)}, {first, last - first + 1}};
}

}  // namespace feldspar
