#include "recon/methods/iterative/resampling.h"

#include <algorithm>

#include "recon/preprocess/pixel_math.h"

namespace feldspar {

namespace {

/// Linear interpolation, which widens to a mean where the new rows are taller.
Image with_rows(const Image& image, const Raster& down, int first_row) {
  Image result{image.columns, down.count,
               std::vector<float>(static_cast<std::size_t>(image.columns) * down.count)};
  const double reach = std::max(down.step, 1.0);
  for (int row = 0; row < down.count; ++row) {
    float* out = &result.pixels[static_cast<std::size_t>(row) * image.columns];
    const double place = down(row) - first_row;
    for (int from = static_cast<int>(std::floor(place - reach)) + 1; from < place + reach; ++from) {
      const auto weight = static_cast<float>((1 - std::abs(from - place) / reach) / reach);
      const float* in =
          &image.pixels[static_cast<std::size_t>(std::clamp(from, 0, image.rows - 1)) *
                        image.columns];
      for (int column = 0; column < image.columns; ++column) out[column] += weight * in[column];
    }
  }
  return result;
}

Image with_columns(const Image& image, const Raster& across, double axis_column) {
  const ViewWeights weights{.lateral = {static_cast<float>(-axis_column), 1, 0}};
  const Preprocessing plain{.intensity = {.columns = image.columns}, .views = &weights};
  const int last = image.columns - 1;
  Image result{across.count, image.rows};
  result.pixels.reserve(static_cast<std::size_t>(across.count) * image.rows);
  for (int row = 0; row < image.rows; ++row) {
    const float* values = &image.pixels[static_cast<std::size_t>(row) * image.columns];
    const auto at = [&](int column) {
      const int edge = std::clamp(column, 0, last);
      if (column == edge) return values[edge];
      const auto extension =
          static_cast<int>(std::ceil(edge == 0 ? -across(0) : across(across.count - 1) - last));
      return values[edge] *
             round_falloff(plain, values, 0, column, 0, edge, std::max(extension, 1));
    };
    for (int column = 0; column < across.count; ++column) {
      const double left = std::floor(across(column));
      result.pixels.push_back(std::lerp(at(static_cast<int>(left)), at(static_cast<int>(left) + 1),
                                        static_cast<float>(across(column) - left)));
    }
  }
  return result;
}

}  // namespace

Image on_detector_of(const Problem& problem, const Job& job, const Image& rows, int view) {
  Image image = with_rows(rows, problem.down, problem.rows.first);
  if (problem.across.count == rows.columns) return image;
  return with_columns(
      image, problem.across,
      project(projection_matrix(job.geometry, job.geometry.views[view]), {}).column);
}

}  // namespace feldspar
