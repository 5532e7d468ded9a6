#include "recon/preprocess/mean_view.h"

#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "recon/base/error.h"
#include "recon/base/large_buffer.h"
#include "recon/base/parallel.h"
#include "recon/preprocess/row_kernels.h"
#include "recon/scan/source_filter.h"
#include "recon/scan/thread_buffer.h"

namespace feldspar {
namespace {

// The mean of this many has an eighteenth of one view's noise; more would only take longer to read.
constexpr int most_views = 320;
constexpr int sectors = 16;
constexpr int smoothing_reach = 7;
constexpr int band_pixels = 1 << 17;

/// One pixel's value in each sector of the scan.
using Sectors = std::array<float, sectors>;

int views_per_sector(const StackLayout& layout) {
  return std::clamp((layout.views + sectors - 1) / sectors, 1, most_views / sectors);
}

void sum_sector(const ProjectionSource& source, int sector, RowRange rows, std::span<float> sums,
                const std::stop_token& stop) {
  const StackLayout layout = source.layout();
  const int count = views_per_sector(layout);
  const ThreadBuffer stored(layout.row_bytes() * rows.count);
  std::ranges::fill(sums, 0.0F);
  for (int i = 0; i < count; ++i) {
    throw_if_stopped(stop);
    source.read((sector * count + i) * layout.views / (sectors * count), rows, stored.bytes());
    with_pixels(layout.type, stored.bytes(), [&](auto pixels) { add_to(sums, pixels.data()); });
  }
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

/// Fills in a row of the view from its sums, which lie `sector_stride` apart.
void finish_row(const float* sums, std::size_t sector_stride, int count, bool logarithm, int index,
                MeanView& view) {
  const std::size_t columns = view.mean.columns, first = index * columns;
  const std::span means = std::span(view.mean.pixels).subspan(first, columns);
  for (int k = 0; k < sectors; ++k) add_to(means, sums + k * sector_stride);
  for (float& mean : means) mean /= static_cast<float>(count * sectors);
  if (view.steady.empty()) return;

  std::vector<Sectors> row(columns);
  for (std::size_t column = 0; column < columns; ++column) {
    for (int k = 0; k < sectors; ++k) {
      const float value = sums[k * sector_stride + column] / static_cast<float>(count);
      row[column][k] = logarithm ? std::log(std::max({value, 1e-3F * means[column], 0.0F})) : value;
    }
  }
  std::ranges::transform(steady_row(std::move(row)), &view.steady.pixels[first],
                         [&](float value) { return logarithm ? std::exp(value) : value; });
}

void average(const ProjectionSource& source, bool logarithm, MeanView& view,
             const std::stop_token& stop) {
  const StackLayout layout = source.layout();
  const std::size_t columns = layout.columns;
  // A codec should decode an image once.
  const int band = source.access() == Access::whole_images
                       ? layout.rows
                       : std::clamp(band_pixels / layout.columns, 1, layout.rows);
  // Where a read costs nothing to start, smaller parts stay in a core's cache with their sums.
  const int part = source.access() == Access::memory ? (band + 3) / 4 : band;
  const std::size_t sector_stride = band * columns;
  LargeBuffer buffer(sizeof(float) * sectors * sector_stride);
  const std::span<float> sums = buffer.as<float>();
  for (int first = 0; first < layout.rows; first += band) {
    const int rows = std::min(band, layout.rows - first);
    const std::int64_t parts = (rows + part - 1) / part;
    parallel_for(sectors * parts, [&](std::int64_t task) {
      const auto sector = static_cast<int>(task / parts),
                 row = static_cast<int>(task % parts) * part;
      const int count = std::min(part, rows - row);
      sum_sector(source, sector, {first + row, count},
                 sums.subspan(sector * sector_stride + row * columns, count * columns), stop);
    });
    parallel_for(rows, [&](std::int64_t row) {
      finish_row(&sums[row * columns], sector_stride, views_per_sector(layout), logarithm,
                 first + static_cast<int>(row), view);
    });
  }
}

}  // namespace

MeanView mean_view(const ProjectionSource& source, InputKind kind, bool with_steady,
                   const std::stop_token& stop) {
  const StackLayout layout = source.layout();
  const auto blank = [&] {
    return Image{layout.columns, layout.rows,
                 std::vector<float>(static_cast<std::size_t>(layout.columns) * layout.rows)};
  };
  MeanView view;
  // Side by side, as fresh memory is slow to touch.
  parallel_for(with_steady ? 4 : 3, [&](std::int64_t task) {
    if (task == 0) view.first = read_image(source, 0);
    if (task == 1) view.later = read_image(source, layout.views / 3);
    if (task == 2) view.mean = blank();
    if (task == 3) view.steady = blank();
  });
  average(source, kind != InputKind::line_integrals, view, stop);
  return view;
}

}  // namespace feldspar
