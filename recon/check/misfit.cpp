#include "recon/check/misfit.h"

#include <Eigen/Core>
#include <numbers>

namespace feldspar {

namespace {

/// Finds the rays at any source angle and place. It is quickest for angles near the one before.
class RayFinder {
 public:
  RayFinder(const Sinograms& sinograms, double step) : sinograms_(sinograms), step_(step) {}

  Eigen::Array4f operator()(double angle, double place) {
    const std::vector<double>& angles = sinograms_.angles;
    while (view_ + 2 < std::ssize(angles) && angle > angles[view_ + 1]) ++view_;
    while (view_ > 0 && angle < angles[view_]) --view_;
    const double gap = angles[view_ + 1] - angles[view_];
    const auto later = static_cast<float>((angle - angles[view_]) / gap);
    // A half turn with its end excluded lacks one step, so each end supplies half of it.
    if (gap > 4 * step_ || std::abs(later - 0.5F) > 1.1F ||
        !(place >= 0 && place < sinograms_.places - 1))
      return Eigen::Array4f::Constant(NAN);
    const int left = static_cast<int>(place);
    const auto right = static_cast<float>(place - left);
    const auto in = [&](int view) -> Eigen::Array4f {
      return (1 - right) * Eigen::Array4f::Map(sinograms_.at(view, left).data()) +
             right * Eigen::Array4f::Map(sinograms_.at(view, left + 1).data());
    };
    return (1 - later) * in(view_) + later * in(view_ + 1);
  }

 private:
  const Sinograms& sinograms_;
  double step_;
  int view_ = 0;
};

}  // namespace

Misfit& Misfit::operator+=(const Misfit& other) {
  difference += other.difference;
  energy += other.energy;
  pairs += other.pairs;
  return *this;
}

std::vector<Misfit> misfits(const Sinograms& sinograms, const Hypothesis& hypothesis) {
  const std::vector<double>& angles = sinograms.angles;
  if (angles.size() < 8) return {};
  const double step = (angles.back() - angles.front()) / (angles.size() - 1.0);
  const int places = sinograms.places;
  const bool cone = sinograms.beam == Beam::cone;
  std::vector<double> turns(places), shifts(places);
  for (int place = 0; place < places; ++place) {
    const double tangent = cone ? std::tan(sinograms.fan_angle(place)) : 0;
    turns[place] = std::atan(hypothesis.fan_factor * tangent) / hypothesis.arc_factor;
    shifts[place] = hypothesis.axis_places / (1 + tangent * tangent);
  }
  const double half_turn = pi / hypothesis.arc_factor;
  const double overhang = 0.5 * step + std::abs(turns.front());
  const double range = angles.back() - angles.front() + 2 * overhang - half_turn + 0.1 * step;
  if (range <= 0) return {};

  std::vector<Misfit> result(std::clamp(static_cast<int>(range / step), 1, places > 160 ? 96 : 48));
  RayFinder front(sinograms, step), back(sinograms, step);
  const Eigen::Array4f bands =
      hypothesis.middle_band_only ? Eigen::Array4f(1, 0, 0, 0) : Eigen::Array4f::Ones();
  std::vector<Eigen::Array4f> fronts(places), backs(places);
  for (std::size_t i = 0; i < result.size(); ++i) {
    // Uneven steps, so that the directions do not all fall on views, or all between them.
    const double direction =
        angles.front() - overhang - 0.05 * step +
        range * (i + std::fmod(0.5 + i * std::numbers::phi, 1)) / result.size();
    for (int place = 0; place < places; ++place) {
      fronts[place] = front(direction + turns[place], place + shifts[place]);
      backs[place] = back(direction + half_turn - turns[place], places - 1 - place + shifts[place]);
      if (!hypothesis.neighbours || std::isnan(backs[place][0])) continue;
      backs[place] = (front(direction + turns[place] - 1.5 * step, place) +
                      front(direction + turns[place] + 1.5 * step, place)) /
                     2;
    }
    for (int place = 1; place + 1 < places; ++place) {
      const Eigen::Array4f a = bands * (fronts[place + 1] - fronts[place - 1]),
                           b = bands * (backs[place + 1] - backs[place - 1]);
      const float difference = (a - b).square().sum();
      if (std::isfinite(difference)) result[i] += {difference, (a.square() + b.square()).sum(), 1};
    }
  }
  return result;
}

}  // namespace feldspar
