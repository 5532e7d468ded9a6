#include "recon/volume/ticks.h"

#include <algorithm>

namespace feldspar {

int decimals_for(double step) {
  return static_cast<int>(std::clamp(std::ceil(-std::log10(step) - 1e-9), 0.0, 12.0));
}

double round_step_below(double value) {
  const double power = std::pow(10, std::floor(std::log10(value)));
  return power * (value >= 5 * power ? 5 : value >= 2 * power ? 2 : 1);
}

std::vector<double> ticks_within(ValueRange range, double step) {
  std::vector<double> ticks;
  if (!(step > 0) || !std::isfinite(range.width())) return ticks;
  const double first = std::ceil(range.low / step);
  for (int count = 0; count < 1000 && (first + count) * step <= range.high; ++count) {
    ticks.push_back((first + count) * step + 0.0);
  }
  return ticks;
}

ValueRange with_width(ValueRange range) {
  if (range.width() > 0) return range;
  const double half = range.low == 0 ? 0.5 : 0.5 * std::abs(range.low);
  return {range.low - half, range.low + half};
}

}  // namespace feldspar
