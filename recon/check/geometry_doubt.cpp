#include "recon/check/geometry_doubt.h"

#include "recon/base/error.h"
#include "recon/base/parallel.h"
#include "recon/preprocess/steps/reduction.h"

namespace feldspar {

namespace {

/// What interpolation leaves of the misfit of exact data.
constexpr double misfit_floor = 0.002;
constexpr double least_gain = 1.25;
constexpr double least_pairs = 24;

struct Trial {
  Hypothesis hypothesis;
  std::vector<Misfit> by_direction;
  Misfit misfit;
};

struct Rival {
  double gain = 0;  ///< Over 1 if it is clearly better.
  Doubt doubt;
};

/// How clearly `other` is better. It must not owe that to leaving out the rays that disagree.
double gain_over(const Misfit& own, const Misfit& other) {
  if (other.pairs < least_pairs || other.energy / other.pairs < 0.2 * own.energy / own.pairs)
    return 0;
  const double floor = misfit_floor * own.energy / own.pairs;
  const double of_share = (own.share() + misfit_floor) / (other.share() + misfit_floor);
  const double of_difference =
      (own.difference / own.pairs + floor) / (other.difference / other.pairs + floor);
  return std::min(of_share, of_difference) /
         (least_gain + 15 / std::sqrt(std::min(own.pairs, other.pairs)));
}

std::vector<double> ladder(double from, double to, double step) {
  std::vector<double> values;
  for (double rung = std::ceil(from / step); rung * step <= to; ++rung)
    values.push_back(rung * step);
  return values;
}

/// The search at one resolution: over all that is possible, or only near the job's own geometry.
class RivalSearch {
 public:
  RivalSearch(const Job& job, const Sinograms& sinograms, bool wide, const std::stop_token& stop)
      : job_(job), sinograms_(sinograms), wide_(wide), stop_(stop), own_(tried({}).misfit) {}

  const Misfit& own() const { return own_; }

  Rival best() const {
    if (own_.pairs < least_pairs || gain_over(own_, {0, own_.energy, own_.pairs}) <= 1) return {};
    const double reach = wide_ ? 0.4 * sinograms_.places : 8;
    const auto shifted = [](double places) { return Hypothesis{.axis_places = places}; };
    const std::vector<Trial> axes = tried(ladder(-reach, reach, 1), shifted);
    const Trial axis = refined(axes, 1, &Hypothesis::axis_places);
    // Of causes that fit about equally, the one with fewer numbers to choose is the likelier.
    Rival best = direction();
    for (const Rival& rival :
         {moved_axis(axis), arc(1), distances(), arc(-1), movement(axes, axis)}) {
      if (rival.gain > std::max(1.0, 1.15 * best.gain) || (best.gain <= 1 && rival.gain > 1))
        best = rival;
    }
    return best;
  }

 private:
  bool cone() const { return sinograms_.beam == Beam::cone; }

  Trial tried(const Hypothesis& hypothesis) const {
    throw_if_stopped(stop_);
    Trial trial{hypothesis, misfits(sinograms_, hypothesis)};
    for (const Misfit& part : trial.by_direction) trial.misfit += part;
    return trial;
  }

  std::vector<Trial> tried(const std::vector<double>& values,
                           const std::function<Hypothesis(double)>& make) const {
    std::vector<Trial> trials(values.size());
    parallel_for(std::ssize(values), [&](std::int64_t i) { trials[i] = tried(make(values[i])); });
    return trials;
  }

  double gain(const Trial& trial) const { return gain_over(own_, trial.misfit); }

  Trial refined(const std::vector<Trial>& trials, double step, double Hypothesis::* member) const {
    const auto by_gain = [&](const Trial& trial) { return gain(trial); };
    if (trials.empty()) return {};
    Trial best = std::ranges::max(trials, {}, by_gain);
    if (gain(best) < 0.85) return best;
    const auto around = [&](double share) {
      Hypothesis hypothesis = best.hypothesis;
      hypothesis.*member += share * step;
      return hypothesis;
    };
    return std::ranges::max(tried(ladder(-0.8, 0.8, 0.125), around), {}, by_gain);
  }

  /// In the stored pixels that --axis-offset counts.
  double pixels(double places) const {
    const auto [across, down] = job_.options.of<Reduction>().binning;
    const bool turned = std::abs(length(job_.geometry.views.front().column_step) /
                                     (across * job_.facts.pixel_mm->value[0]) -
                                 1) > 1e-3;
    return places * sinograms_.columns_per_place * (turned ? down : across);
  }

  Rival moved_axis(const Trial& axis) const {
    const double places = axis.hypothesis.axis_places;
    if (std::abs(places * sinograms_.columns_per_place) < 1.25 || std::abs(places) < 0.4) return {};
    return {gain(axis),
            {"axis", fmt::format("An axis offset of {:.1f} pixels fits the projections clearly "
                                 "better. Try --axis-offset auto.",
                                 job_.facts.axis_offset_px->value + pixels(places))}};
  }

  Rival direction() const {
    if (!cone()) return {};
    return {gain(tried({.fan_factor = -1})),
            {"direction",
             "The projections fit a turn in the other direction clearly better. Try --direction "
             "auto, or change the sign of the arc."}};
  }

  Rival arc(double direction) const {
    if (!sinograms_.in_sequence || (direction < 0 && !(cone() && wide_))) return {};
    const std::vector<double>& angles = sinograms_.angles;
    // The rim moves by two places from one trial to the next.
    const double step = 4.0 / sinograms_.places,
                 span = angles.back() - angles.front() +
                        2 * sinograms_.fan_angle(sinograms_.places) * (cone() ? 1 : 0);
    const auto scaled = [&](double more) {
      return Hypothesis{.arc_factor = pi / (pi + more), .fan_factor = direction};
    };
    const Trial best = refined(tried(wide_ ? ladder(-0.56 * pi, std::min(span, 2.1 * pi) - pi, step)
                                           : ladder(-6 * step, 6 * step, step),
                                     scaled),
                               step / pi, &Hypothesis::arc_factor);
    const double factor = best.hypothesis.arc_factor;
    if (std::abs(factor - 1) < std::max(0.01, step / pi / 2)) return {};
    if (direction < 0 && std::abs(factor - 1) < 0.025) return {gain(best), this->direction().doubt};
    const double sign = job_.options.direction == Direction::reversed ? -direction : direction;
    const double arc_deg =
        sign * factor * angle_step_deg(job_.facts).value_or(0) * job_.facts.views->value;
    return {gain(best),
            {"arc", fmt::format("An arc of about {0:.0f}° fits the projections clearly better. Try "
                                "--arc {0:.0f}, and look for missing or stray images.",
                                arc_deg)}};
  }

  Rival distances() const {
    if (!cone()) return {};
    const Trial best = refined(
        tried(ladder(0, 3, 0.25), [](double factor) { return Hypothesis{.fan_factor = factor}; }),
        0.25, &Hypothesis::fan_factor);
    const double factor = best.hypothesis.fan_factor;
    if (std::abs(factor - 1) < 0.2) return {};
    return {gain(best),
            {"distances",
             fmt::format("A fan {:.1f} times as wide fits the projections clearly better. Check "
                         "--source-to-detector, and that --pixel is the pitch of the saved pixels.",
                         factor)}};
  }

  /// An object that has moved between the two ends of a ray looks like an axis that depends on the
  /// direction.
  Rival movement(const std::vector<Trial>& axes, const Trial& axis) const {
    constexpr std::size_t parts = 6;
    const std::size_t directions = axis.by_direction.size();
    if (directions < 3 * parts) return {};
    Misfit all;
    std::vector<double> shifts;
    for (std::size_t part = 0; part < parts; ++part) {
      const auto misfit_of = [&](const Trial& trial) {
        Misfit sum;
        for (std::size_t i = part * directions / parts; i < (part + 1) * directions / parts; ++i)
          sum += trial.by_direction[i];
        return sum;
      };
      const Trial* best = &axis;
      for (const Trial& trial : axes) {
        if (gain_over(misfit_of(axis), misfit_of(trial)) > 0 &&
            misfit_of(trial).share() < 0.9 * misfit_of(*best).share())
          best = &trial;
      }
      all += misfit_of(*best);
      shifts.push_back(best->hypothesis.axis_places);
    }
    const auto [least, most] = std::ranges::minmax(shifts);
    if (most - least < 1 || gain_over(axis.misfit, all) <= 1) return {};
    return {
        gain_over(own_, all),
        {"movement",
         fmt::format(
             "The projections fit clearly better if the object moved by about {:.0f} pixels during "
             "the scan. Fix it more firmly and let the source warm up, or give --shifts.",
             std::abs(pixels(most - least)))}};
  }

  const Job& job_;
  const Sinograms& sinograms_;
  bool wide_;
  const std::stop_token& stop_;
  Misfit own_;
};

}  // namespace

GeometryCheck check_geometry_fit(const Job& job, const Sinograms& sinograms,
                                 const std::stop_token& stop) {
  const bool small = sinograms.places <= 160;
  const RivalSearch fine(job, sinograms, small, stop);
  if (fine.own().pairs < least_pairs) return {};
  Rival best = fine.best();
  if (!small) {
    const Sinograms coarse = coarser(sinograms);
    if (const Rival far = RivalSearch(job, coarse, true, stop).best(); far.gain > best.gain)
      best = far;
  }
  return {fine.own().share(), best.gain > 1 ? std::optional(best.doubt) : std::nullopt};
}

}  // namespace feldspar
