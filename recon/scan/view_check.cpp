#include "recon/scan/view_check.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "recon/base/error.h"
#include "recon/base/statistics.h"
#include "recon/base/text.h"

namespace feldspar {
namespace {

constexpr double saturated_share = 0.02;
constexpr double blank_contrast_share = 0.2;

struct Statistics {
  double mean = 0, deviation = 0, highest = 0, share_at_highest = 0;
};

std::vector<float> sample_pixels(const ProjectionSource& source, int view) {
  constexpr int bands = 8;
  constexpr int band_rows = 8;
  const int rows = source.layout().rows;
  if (source.access() == Access::whole_images || rows <= 4 * bands * band_rows) {
    return read_image(source, view).pixels;
  }
  std::vector<float> pixels;
  for (int band = 0; band < bands; ++band) {
    const int first = (2 * band + 1) * rows / (2 * bands) - band_rows / 2;
    const Image image = read_rows(source, view, {.first = first, .count = band_rows});
    pixels.insert(pixels.end(), image.pixels.begin(), image.pixels.end());
  }
  return pixels;
}

Statistics statistics_of(std::vector<float> pixels) {
  std::erase_if(pixels, [](float value) { return !std::isfinite(value); });
  if (pixels.empty()) return {};
  double sum = 0;
  double squares = 0;
  for (const double value : pixels) {
    sum += value;
    squares += value * value;
  }
  const auto count = static_cast<double>(pixels.size());
  const double mean = sum / count;
  const float highest = std::ranges::max(pixels);
  return {.mean = mean,
          .deviation = std::sqrt(std::max(0.0, squares / count - mean * mean)),
          .highest = highest,
          .share_at_highest = std::ranges::count(pixels, highest) / count};
}

// A 14-bit detector saved in 16-bit files clips at 16383, and binning lowers that a little.
bool is_clipping_level(double value, const StackLayout& layout) {
  if (layout.full_scale == 0 || value < 250) return false;
  return value >= 0.99 * std::bit_ceil(static_cast<std::uint64_t>(value) + 1);
}

double median(std::vector<double> values) {
  return values.empty() ? 0 : quantile(std::move(values), 0.5);
}

/// The last number in each view's name; empty unless all have one.
std::vector<double> file_numbers(const ProjectionSource& source) {
  constexpr std::string_view digits = "0123456789";
  std::vector<double> numbers;
  for (int view = 0; view < source.layout().views; ++view) {
    const std::string name = source.name(view);
    const std::size_t last = name.find_last_of(digits);
    if (last == std::string::npos) return {};
    const std::size_t first = name.find_last_not_of(digits, last) + 1;
    numbers.push_back(parse_number(name.substr(first, last + 1 - first)).value_or(0));
  }
  return numbers;
}

std::vector<double> unwrapped(std::span<const double> angles_deg) {
  std::vector<double> angles(angles_deg.begin(), angles_deg.end());
  for (std::size_t view = 1; view < angles.size(); ++view) {
    angles[view] = angles[view - 1] + std::remainder(angles[view] - angles[view - 1], 360);
  }
  return angles;
}

void flag_gaps(std::span<const double> series, std::string_view what,
               std::vector<ViewCheck>& checks) {
  if (series.size() != checks.size()) return;
  std::vector<double> steps;
  for (std::size_t view = 1; view < series.size(); ++view) {
    steps.push_back(std::abs(series[view] - series[view - 1]));
  }
  const double usual = median(steps);
  if (usual == 0) return;
  for (std::size_t view = 1; view < series.size(); ++view) {
    const long lost = std::lround(steps[view - 1] / usual) - 1;
    if (lost < 1) continue;
    checks[view].fault = ViewFault::missing;
    checks[view].reason = fmt::format("{} missing before it: the {} jump from {:g} to {:g}", lost,
                                      what, series[view - 1], series[view]);
  }
}

}  // namespace

std::vector<ViewCheck> check_views(const ProjectionSource& source,
                                   std::span<const double> angles_deg,
                                   const std::stop_token& stop) {
  const StackLayout layout = source.layout();
  std::vector<ViewCheck> checks(layout.views);
  std::vector<double> deviations(layout.views);
  for (int view = 0; view < layout.views; ++view) {
    throw_if_stopped(stop);
    try {
      const Statistics found = statistics_of(sample_pixels(source, view));
      checks[view].mean = found.mean;
      deviations[view] = found.deviation;
      if (found.share_at_highest >= saturated_share && is_clipping_level(found.highest, layout)) {
        checks[view].fault = ViewFault::saturated;
        checks[view].reason = fmt::format("saturated: {:.0f}% of its pixels are at {:g}",
                                          100 * found.share_at_highest, found.highest);
      }
    } catch (const Error& error) {
      checks[view] = {.mean = NAN, .fault = ViewFault::missing, .reason = error.what()};
    }
  }

  flag_gaps(file_numbers(source), "file numbers", checks);
  flag_gaps(unwrapped(angles_deg), "angles", checks);
  const double usual_deviation = median(deviations);
  for (int view = 0; view < layout.views; ++view) {
    ViewCheck& check = checks[view];
    const bool flat = deviations[view] <= blank_contrast_share * usual_deviation;
    if (flat && !std::isnan(check.mean) && !is_clipping_level(check.mean, layout)) {
      check.fault = ViewFault::blank;
      check.reason = "blank: it shows next to nothing";
    }
  }
  return checks;
}

}  // namespace feldspar
