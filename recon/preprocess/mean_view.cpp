#include "recon/preprocess/mean_view.h"

#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "recon/base/error.h"
#include "recon/base/parallel.h"
#include "recon/scan/source_filter.h"

namespace feldspar {
namespace {

// The mean of this many has an eighteenth of one view's noise; more would only take longer to read.
constexpr int most_views = 320;
constexpr int sectors = 16;
constexpr int smoothing_reach = 7;
constexpr int band_pixels = 1 << 17;

/// One pixel's value in each sector of the scan.
using Sectors = std::array<float, sectors>;

template <typename Pixel>
void add(const Pixel* __restrict pixels, float* __restrict sums, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) sums[i] += static_cast<float>(pixels[i]);
}

std::vector<float> sector_mean(const ProjectionSource& source, int sector, RowRange rows,
                               const std::stop_token& stop) {
  const StackLayout layout = source.layout();
  const int count = std::clamp((layout.views + sectors - 1) / sectors, 1, most_views / sectors);
  std::vector<std::byte> bytes(layout.row_bytes() * rows.count);
  std::vector<float> sums(static_cast<std::size_t>(layout.columns) * rows.count);
  for (int i = 0; i < count; ++i) {
    throw_if_stopped(stop);
    source.read((sector * count + i) * layout.views / (sectors * count), rows, bytes);
    with_pixels(layout.type, bytes,
                [&](auto pixels) { add(pixels.data(), sums.data(), sums.size()); });
  }
  for (float& sum : sums) sum /= static_cast<float>(count);
  return sums;
}

float mean_of(const Sectors& values) {
  return std::accumulate(values.begin(), values.end(), 0.0F) / sectors;
}

/// A running mean along the row.
std::vector<Sectors> smoothed(const std::vector<Sectors>& row) {
  const int last = static_cast<int>(row.size()) - 1;
  std::vector<Sectors> result(row.size());
  std::array<double, sectors> sums{};
  for (int column = -smoothing_reach - 1; column < smoothing_reach; ++column) {
    for (int k = 0; k < sectors; ++k) sums[k] += row[std::clamp(column, 0, last)][k];
  }
  for (int column = 0; column <= last; ++column) {
    const Sectors entering = row[std::min(column + smoothing_reach, last)];
    const Sectors leaving = row[std::max(column - smoothing_reach - 1, 0)];
    for (int k = 0; k < sectors; ++k) {
      sums[k] += static_cast<double>(entering[k]) - leaving[k];
      result[column][k] = static_cast<float>(sums[k]) / (2 * smoothing_reach + 1);
    }
  }
  return result;
}

/// By counting, which for so few values is several times quicker than sorting.
float median_of(const Sectors& values) {
  std::array<int, sectors> smaller{};
  for (const float other : values) {
    for (int k = 0; k < sectors; ++k) smaller[k] += static_cast<int>(other < values[k]);
  }
  float median = std::numeric_limits<float>::lowest();
  for (int k = 0; k < sectors; ++k) {
    median = std::max(median, smaller[k] <= sectors / 2 ? values[k] : median);
  }
  return median;
}

/// The mean of the sectors, but with its fine detail from those that agree: a detector's faults are
/// in all of them, and a moving edge in few.
std::vector<float> steady_row(std::vector<Sectors> row) {
  std::vector<float> steady;
  steady.reserve(row.size());
  for (Sectors& pixel : row) {
    const float mean = steady.emplace_back(mean_of(pixel));
    for (float& value : pixel) value = std::abs(mean) < 1e6F ? value - mean : 0;
  }
  std::vector<Sectors> dissent = smoothed(smoothed(row));
  for (std::size_t column = 0; column < row.size(); ++column) {
    for (int k = 0; k < sectors; ++k) row[column][k] -= dissent[column][k];
    const float median = median_of(row[column]);
    for (int k = 0; k < sectors; ++k) {
      const float distance = row[column][k] - median;
      dissent[column][k] = distance * distance;
    }
  }
  dissent = smoothed(dissent);
  for (std::size_t column = 0; column < row.size(); ++column) {
    Sectors weights{};
    for (int k = 0; k < sectors; ++k) {
      weights[k] = 1 / (std::abs(dissent[column][k]) + 1e-10F);
      row[column][k] *= weights[k];
    }
    steady[column] += mean_of(row[column]) / mean_of(weights);
  }
  return steady;
}

void average_band(const ProjectionSource& source, bool logarithm, RowRange rows, MeanView& view,
                  const std::stop_token& stop) {
  std::array<std::vector<float>, sectors> means;
  parallel_for(sectors, [&](std::int64_t k) {
    means[k] = sector_mean(source, static_cast<int>(k), rows, stop);
  });
  const std::size_t columns = view.mean.columns;
  parallel_for(rows.count, [&](std::int64_t index) {
    const std::size_t first = (rows.first + index) * columns;
    std::vector<Sectors> row(columns);
    for (std::size_t column = 0; column < columns; ++column) {
      Sectors& pixel = row[column];
      for (int k = 0; k < sectors; ++k) pixel[k] = means[k][index * columns + column];
      const float mean = view.mean.pixels[first + column] = mean_of(pixel);
      if (!logarithm) continue;
      for (float& value : pixel) value = std::log(std::max({value, 1e-3F * mean, 0.0F}));
    }
    std::ranges::transform(steady_row(std::move(row)), &view.steady.pixels[first],
                           [&](float value) { return logarithm ? std::exp(value) : value; });
  });
}

}  // namespace

MeanView mean_view(const ProjectionSource& source, InputKind kind, const std::stop_token& stop) {
  const StackLayout layout = source.layout();
  MeanView view{.first = read_image(source, 0), .later = read_image(source, layout.views / 3)};
  view.mean = view.steady = view.first;
  // A band of rows and its sums stay in a core's cache; but a codec should decode an image once.
  const int band = source.access() == Access::whole_images
                       ? layout.rows
                       : std::max(1, band_pixels / layout.columns);
  for (int first = 0; first < layout.rows; first += band) {
    average_band(source, kind != InputKind::line_integrals,
                 {first, std::min(band, layout.rows - first)}, view, stop);
  }
  return view;
}

}  // namespace feldspar
