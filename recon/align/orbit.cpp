#include "recon/align/orbit.h"

#include <algorithm>

#include "recon/base/statistics.h"

namespace feldspar {
namespace {

constexpr std::size_t most_views = 256;
constexpr double turn = 2 * pi;

struct Stop {
  double angle = 0;
  int view = 0;
};

std::vector<double> gaps_after(const std::vector<Stop>& stops) {
  std::vector<double> gaps;
  for (std::size_t i = 1; i < stops.size(); ++i)
    gaps.push_back(stops[i].angle - stops[i - 1].angle);
  gaps.push_back(stops.front().angle + turn - stops.back().angle);
  return gaps;
}

/// Without repeats, and starting after the widest gap.
std::vector<Stop> stops_of(const Geometry& geometry) {
  std::vector<Stop> stops;
  stops.reserve(geometry.views.size());
  for (const View& view : geometry.views) {
    stops.push_back({source_angle_rad(geometry.beam, view), static_cast<int>(stops.size())});
  }
  std::ranges::stable_sort(stops, {}, &Stop::angle);
  const auto repeats =
      std::ranges::unique(stops, [](Stop a, Stop b) { return b.angle - a.angle < 1e-5; });
  stops.erase(repeats.begin(), repeats.end());
  const std::vector<double> gaps = gaps_after(stops);
  const auto start = stops.begin() + (std::ranges::max_element(gaps) - gaps.begin() + 1);
  std::for_each(stops.begin(), start, [](Stop& stop) { stop.angle += turn; });
  std::ranges::rotate(stops, start);
  return stops;
}

}  // namespace

Orbit::Orbit(const Geometry& geometry, double half_fan) : half_fan_(half_fan) {
  std::vector<Stop> stops = stops_of(geometry);
  if (stops.size() < 8) return;
  const std::vector<double> gaps = gaps_after(stops);
  step_ = quantile(gaps, 0.75);
  closed_ = gaps.back() < 3.5 * step_;
  if (!closed_) {
    // A half turn with its end excluded lacks one step, so each end supplies half of it.
    overhang_ = 0.55 * step_;
    const double reach = pi - 2 * half_fan - 3 * step_;
    const double first = stops.front().angle;
    const double last = stops.back().angle;
    std::erase_if(
        stops, [&](Stop stop) { return stop.angle + reach > last && stop.angle - reach < first; });
  }
  const std::size_t count = std::min(stops.size(), most_views);
  if (count < 2) return;
  for (std::size_t i = 0; i < count; ++i) {
    const Stop& stop = stops[i * (stops.size() - 1) / (count - 1)];
    views_.push_back(stop.view);
    angles_.push_back(stop.angle);
  }
  step_ *= static_cast<double>(stops.size()) / static_cast<double>(count);
  widest_step_ = 4 * step_;
}

std::optional<Orbit::Between> Orbit::find(double angle) const {
  angle -= turn * std::floor((angle - angles_.front() + overhang_) / turn);
  const int last = static_cast<int>(angles_.size()) - 1;
  if (!closed_ && angle > angles_.back() + overhang_) return std::nullopt;
  const int below =
      static_cast<int>(std::ranges::upper_bound(angles_, angle) - angles_.begin()) - 1;
  const int first = std::clamp(below, 0, closed_ ? last : last - 1);
  const int second = first == last ? 0 : first + 1;
  const double gap = angles_[second] - angles_[first] + (second == 0 ? turn : 0);
  const double share = (angle - angles_[first]) / gap;
  if (gap > widest_step_ || std::abs(share - 0.5) > 1.5) return std::nullopt;
  return Between{first, second, static_cast<float>(share)};
}

std::vector<double> Orbit::directions(int most) const {
  if (views_.empty()) return {};
  const double first = angles_.front() - overhang_ - half_fan_;
  const double range =
      closed_ ? pi : std::min(pi, angles_.back() + overhang_ + half_fan_ - pi - first);
  if (range <= 0) return {};
  const int count = std::clamp(static_cast<int>(range / step_), 1, most);
  std::vector<double> result;
  result.reserve(count);
  for (int i = 0; i < count; ++i) {
    // Uneven steps, so that the directions do not all fall on views, or all between them.
    const double jitter = std::fmod(0.5 + i * std::numbers::phi, 1);
    result.push_back(first + range * (i + jitter) / count);
  }
  return result;
}

}  // namespace feldspar
