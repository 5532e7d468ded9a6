#include "render/transfer_function.h"

#include <algorithm>
#include <numeric>

namespace feldspar {
namespace {

/// Values that presets hang on, in rising order.
struct Landmarks {
  double surface = 0;  ///< Between background and material.
  double bulk = 0;     ///< The commonest material.
  double dense = 0;    ///< Clearly above it.
  double top = 0;
};

Landmarks landmarks_of(const Histogram& histogram) {
  const ValueRange& range = histogram.range;
  const std::vector<std::int64_t>& counts = histogram.counts;
  const ValueRange above{histogram.threshold, range.high};
  double bulk = above.middle();
  if (!counts.empty()) {
    const auto first = static_cast<std::ptrdiff_t>(range.fraction_of(above.low) * counts.size());
    const auto peak = std::max_element(counts.begin() + first, counts.end());
    bulk = range.at((peak - counts.begin() + 0.5) / counts.size());
  }
  bulk = std::clamp(bulk, above.at(0.08), above.at(0.9));
  const double dense = std::min(bulk + 0.6 * (bulk - above.low), std::midpoint(bulk, range.high));
  return {.surface = above.low, .bulk = bulk, .dense = dense, .top = range.high};
}

}  // namespace

TransferPoint transfer_at(const TransferFunction& function, double value) {
  const auto next = std::ranges::upper_bound(function, value, {}, &TransferPoint::value);
  const TransferPoint& before = next == function.begin() ? *next : next[-1];
  const TransferPoint& after = next == function.end() ? before : *next;
  const double fraction =
      &before == &after ? 0 : ValueRange{before.value, after.value}.fraction_of(value);
  return {.value = value,
          .opacity = std::lerp(before.opacity, after.opacity, fraction),
          .colour = mixed(before.colour, after.colour, fraction)};
}

std::string_view preset_name(Preset preset) {
  constexpr std::array<std::string_view, presets.size()> names{"Glass", "Dense parts",
                                                               "Colour by density"};
  return names[static_cast<std::size_t>(preset)];
}

TransferFunction fitted_preset(Preset preset, const Histogram& histogram) {
  constexpr Rgb pale{0.8, 0.88, 0.97}, steel{0.55, 0.70, 0.88}, amber{0.95, 0.62, 0.28},
      ivory{1.0, 0.95, 0.84};
  const auto [surface, bulk, dense, top] = landmarks_of(histogram);
  const double denser = std::lerp(dense, top, 0.3);
  switch (preset) {
    case Preset::translucent:
      // The skin shows the shape of a part that is all of one material.
      return {{surface, 0, steel},
              {std::lerp(surface, bulk, 0.3), 0.4, pale},
              {std::lerp(surface, bulk, 0.7), 0.04, steel},
              {bulk, 0.04, steel},
              {dense, 0.06, amber},
              {denser, 0.6, amber},
              {top, 0.9, ivory}};
    case Preset::dense_parts: return {{dense, 0, amber}, {denser, 0.9, amber}, {top, 1, ivory}};
    case Preset::by_density: break;
  }
  TransferFunction function;
  for (const double part : {0.0, 0.25, 0.5, 0.75, 1.0}) {
    function.push_back({.value = std::lerp(surface, top, part),
                        .opacity = 0.8 * part * part,
                        .colour = colour_at(ColourMap::viridis, 0.2 + 0.8 * part)});
  }
  return function;
}

}  // namespace feldspar
