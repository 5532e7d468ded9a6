#include "recon/methods/fbp/redundancy.h"

#include <algorithm>

namespace feldspar {
namespace {

double squared(double x) { return x * x; }
double fan_angle(Beam beam, double fan) { return beam == Beam::cone ? std::atan(fan) : fan; }

/// Parker, Med. Phys. 9 (1982), stretched over the whole arc.
double parker_weight(double arc, double beta, double fan_angle_rad) {
  const double delta = (arc - pi) / 2;
  const double alpha = -fan_angle_rad;
  if (beta < 2 * (delta - alpha)) return 2 * squared(std::sin(pi / 4 * beta / (delta - alpha)));
  if (beta <= pi - 2 * alpha) return 2;
  return 2 * squared(std::sin(pi / 4 * (arc - beta) / (delta + alpha)));
}

/// With a narrow overlap this is Wang's sine, Med. Phys. 29 (2002). With a wide one only the ends
/// are feathered, since weighting all of it would throw away dose.
double offset_weight(const Coverage& coverage, double fan) {
  const double low = -fan_angle(coverage.beam, coverage.fan_low);
  const double high = fan_angle(coverage.beam, coverage.fan_high);
  const double overlap = std::min(low, high);
  const double feather = 2 * std::min(overlap, std::abs(high - low));
  const double toward_long_side = (high > low ? 1 : -1) * fan_angle(coverage.beam, fan);
  const auto presence = [&](double angle) {
    return squared(std::sin(pi / 2 * std::clamp((angle + overlap) / feather, 0.0, 1.0)));
  };
  const double own = presence(toward_long_side);
  return 2 * own / (own + presence(-toward_long_side));
}

}  // namespace

double redundancy_weight(const Coverage& coverage, int view, double fan) {
  if (coverage.short_scan) {
    return parker_weight(coverage.arc_rad, coverage.angle_in_arc_rad[view], std::atan(fan));
  }
  return coverage.offset_detector ? offset_weight(coverage, fan) : 1;
}

}  // namespace feldspar
