#include "recon/check/geometry_doubt.h"

#include "recon/base/error.h"
#include "recon/base/parallel.h"
#include "recon/preprocess/steps/reduction.h"

namespace feldspar {

namespace {

/// What interpolation leaves of the misfit of exact data.
constexpr double misfit_floor = 0.002;
/// The other direction has no number to fit to those leavings, and in a narrow fan it differs
/// little.
constexpr double direction_floor = 0.0003;
constexpr double least_gain = 1.25;
constexpr double least_pairs = 24;

struct Trial {
  Hypothesis hypothesis;
  std::vector<Misfit> by_direction;
  Misfit misfit;
};

struct Rival {
  double gain = 0;  ///< Over 1 if it is clearly better.
  std::vector<Doubt> doubts;
};

/// How clearly `other` is better. It must not owe that to leaving out the rays that disagree.
double gain_over(const Misfit& own, const Misfit& other, double floor = misfit_floor) {
  if (other.pairs < least_pairs) return 0;
  const double of_share = (own.share() + floor) / (other.share() + floor);
  // Where the job's own pairs are few, or all in air, only a very good fit says anything.
  if (own.pairs < least_pairs)
    return other.pairs > 6 * least_pairs ? 0.04 / (other.share() + floor) : 0;
  const double chance = least_gain + 15 / std::sqrt(std::min(own.pairs, other.pairs));
  if (own.share() > 0.8 && other.share() < 0.1 && other.energy > own.energy)
    return of_share / chance;
  if (other.energy / other.pairs < 0.2 * own.energy / own.pairs) return 0;
  // A handful of rays may agree by symmetry.
  if (other.pairs < 0.1 * own.pairs && (own.share() < 0.1 || of_share < 10)) return 0;
  const double of_pair = floor * own.energy / own.pairs;
  return std::min(of_share, (own.difference / own.pairs + of_pair) /
                                (other.difference / other.pairs + of_pair)) /
         chance;
}

std::vector<double> ladder(double from, double to, double step) {
  std::vector<double> values;
  for (auto rung = static_cast<int>(std::ceil(from / step)); rung * step <= to; ++rung)
    values.push_back(rung * step);
  return values;
}

/// The search at one resolution: over all that is possible, or only near the job's own geometry.
class RivalSearch {
 public:
  RivalSearch(const Job& job, const Sinograms& sinograms, bool wide, const std::stop_token& stop)
      : job_(job), sinograms_(sinograms), wide_(wide), stop_(stop), own_(tried({}).misfit) {}

  const Misfit& own() const { return own_; }

  /// Off the source's plane opposite rays differ anyway.
  bool is_far_above_noise() const {
    const Misfit middle = tried({.middle_band_only = true}).misfit;
    return sinograms_.in_source_plane && middle.pairs > 20 * least_pairs &&
           std::min(middle.share(), own_.share()) >
               0.1 + 3 * tried({.neighbours = true, .middle_band_only = true}).misfit.share();
  }

  Rival best() {
    const bool paired = own_.pairs >= least_pairs;
    if (!paired && !job_.coverage.offset_detector) return {};
    // Where even a perfect fit would gain little, only the direction can still be told.
    if (paired && gain_over(own_, {0, own_.energy, own_.pairs}) <= 1) {
      const Rival reversed = other_direction();
      return reversed.gain > 1 ? reversed : Rival{};
    }
    noise_ = paired ? tried({.neighbours = true}).misfit.share() : 0;
    const std::vector<Trial> axes = with_axes({}, wide_ || !paired ? 0.5 * sinograms_.places : 8);
    const Trial axis = refined(axes, 1, &Hypothesis::axis_places);
    if (!paired) return rival(axis);

    std::vector<Rival> rivals{other_direction(), rival(axis), rival(best_arc({})),
                              rival(best_fan())};
    if (wide_ && cone()) rivals.push_back(rival(best_arc({.fan_factor = -1})));
    // A first run often has two mistakes, and mending either alone gains little.
    if (wide_ && own_.share() > 0.05 + 2 * noise_) {
      for (const double direction : {1, -1}) {
        if (direction > 0 || cone()) rivals.push_back(rival(best_axis_and_arc(direction)));
      }
    }
    rivals.push_back(movement(axes, axis));
    // Of causes that fit about equally, the one with fewer numbers to choose is the likelier.
    Rival best;
    for (const Rival& other : rivals) {
      if (other.gain > std::max(1.0, 1.15 * best.gain)) best = other;
    }
    return best;
  }

 private:
  bool cone() const { return sinograms_.beam == Beam::cone; }
  /// The rim moves by two places from one trial arc to the next.
  double arc_step() const { return 4.0 / sinograms_.places; }
  /// A geometry that mends only a little of the misfit is not its cause.
  bool explains(const Misfit& other) const {
    return other.share() < std::max(0.03 + 2 * noise_, 0.3 * own_.share());
  }

  Trial tried(const Hypothesis& hypothesis) const {
    throw_if_stopped(stop_);
    Trial trial{hypothesis, misfits(sinograms_, hypothesis)};
    for (const Misfit& part : trial.by_direction) trial.misfit += part;
    return trial;
  }

  std::vector<Trial> tried(const Hypothesis& start, double Hypothesis::* member,
                           const std::vector<double>& values) const {
    std::vector<Trial> trials(values.size());
    parallel_for(std::ssize(values), [&](std::int64_t i) {
      Hypothesis hypothesis = start;
      hypothesis.*member = values[i];
      trials[i] = tried(hypothesis);
    });
    return trials;
  }

  double gain(const Trial& trial) const { return gain_over(own_, trial.misfit); }

  Trial refined(const std::vector<Trial>& trials, double step, double Hypothesis::* member) const {
    const auto by_gain = [&](const Trial& trial) { return gain(trial); };
    if (trials.empty()) return {};
    Trial best = std::ranges::max(trials, {}, by_gain);
    if (gain(best) < 0.85) return best;
    std::vector<double> around = ladder(-0.8 * step, 0.8 * step, step / 8);
    for (double& value : around) value += best.hypothesis.*member;
    return std::ranges::max(tried(best.hypothesis, member, around), {}, by_gain);
  }

  std::vector<Trial> with_axes(const Hypothesis& start, double reach) const {
    return tried(start, &Hypothesis::axis_places,
                 ladder(start.axis_places - reach, start.axis_places + reach, 1));
  }

  /// Over all arcs from half a turn, or near that of `start`.
  Trial best_arc(const Hypothesis& start, bool near = false) const {
    if (!sinograms_.in_sequence) return tried(start);
    const std::vector<double>& angles = sinograms_.angles;
    const double step = arc_step(), span = 1.02 * (angles.back() - angles.front());
    const double more = pi / start.arc_factor - pi;
    std::vector<double> factors = wide_ && !near
                                      ? ladder(-0.56 * pi, std::min(span, 2.1 * pi) - pi, step)
                                      : ladder(more - 6 * step, more + 6 * step, step);
    for (double& factor : factors) factor = pi / (pi + factor);
    return refined(tried(start, &Hypothesis::arc_factor, factors), step / pi,
                   &Hypothesis::arc_factor);
  }

  Trial best_fan() const {
    if (!cone()) return {};
    const Trial best = refined(tried({}, &Hypothesis::fan_factor, ladder(0.4, 3, 0.2)), 0.2,
                               &Hypothesis::fan_factor);
    // A narrower fan also smooths over a shaking object.
    return best.misfit.share() + misfit_floor < 0.5 * (own_.share() + misfit_floor) ? best
                                                                                    : Trial{};
  }

  /// Whatever the angles, the shadows of a whole scan lie about evenly around the axis.
  double middle_of_shadows() const {
    int first = sinograms_.places, last = 0;
    float peak = 0;
    for (const Sinograms::Rays& rays : sinograms_.rays) peak = std::fmax(peak, rays[0]);
    for (std::size_t at = 0; at < sinograms_.rays.size(); ++at) {
      if (!(sinograms_.rays[at][0] > 0.3 * peak)) continue;
      first = std::min(first, static_cast<int>(at % sinograms_.places));
      last = std::max(last, static_cast<int>(at % sinograms_.places));
    }
    return (first + last - (sinograms_.places - 1)) / 2.0;
  }

  Trial best_axis_and_arc(double direction) const {
    Trial trial = best_arc({.axis_places = middle_of_shadows(), .fan_factor = direction});
    for (int round = 0; round < 2; ++round) {
      trial = refined(with_axes(trial.hypothesis, 5), 1, &Hypothesis::axis_places);
      trial = best_arc(trial.hypothesis, round > 0);
    }
    return trial;
  }

  /// In the stored pixels that --axis-offset counts.
  double pixels(double places) const {
    const auto [across, down] = job_.options.of<Reduction>().binning;
    const bool turned = std::abs(length(job_.geometry.views.front().column_step) /
                                     (across * job_.facts.pixel_mm->value[0]) -
                                 1) > 1e-3;
    return places * sinograms_.columns_per_place * (turned ? down : across);
  }

  Doubt arc_doubt(double factor) const {
    double arc_deg = factor * angle_step_deg(job_.facts).value_or(0) * job_.facts.views->value;
    // The estimate is no better than this, and scanners turn through round angles.
    const double round_deg = arc_deg - std::remainder(arc_deg, 30);
    const bool is_own = std::abs(round_deg - arc_deg / factor) < 0.5;
    if (!is_own && std::abs(arc_deg - round_deg) < 0.015 * std::abs(arc_deg)) arc_deg = round_deg;
    return {"arc",
            fmt::format(
                "An arc of about {0:.0f}° fits the projections clearly better. Try "
                "--arc {0:.0f}{1}, and look for missing or stray images.",
                arc_deg,
                job_.options.direction == Direction::reversed ? " with --direction given" : "")};
  }

  /// With a doubt for each way in which the trial differs enough to matter.
  Rival rival(const Trial& trial, double floor = misfit_floor) const {
    const Hypothesis& found = trial.hypothesis;
    const bool reversed = found.fan_factor < 0;
    std::vector<Doubt> doubts;
    if (std::abs(found.axis_places * sinograms_.columns_per_place) >= 1.25 &&
        std::abs(found.axis_places) >= 0.4) {
      const double offset_px =
          std::round(10 * (job_.facts.axis_offset_px->value + pixels(found.axis_places))) / 10 +
          0.0;
      doubts.push_back({"axis", fmt::format("An axis offset of {0:.1f} pixels fits the projections "
                                            "clearly better. Try --axis-offset {0:.1f}, or auto.",
                                            offset_px)});
    }
    if (std::abs(found.arc_factor - 1) >= std::max(reversed ? 0.025 : 0.01, arc_step() / pi / 2)) {
      doubts.push_back(arc_doubt(reversed ? -found.arc_factor : found.arc_factor));
    } else if (reversed) {
      doubts.push_back({"direction",
                        "The projections fit a turn in the other direction clearly better. Try "
                        "--direction auto, or change the sign of the arc."});
    }
    if (std::abs(std::abs(found.fan_factor) - 1) >= 0.2) {
      doubts.push_back(
          {"distances",
           fmt::format("A fan {:.1f} times as wide fits the projections clearly better. Check "
                       "--source-to-detector, and that --pixel is the pitch of the saved pixels.",
                       found.fan_factor)});
    }
    if (doubts.empty() || !explains(trial.misfit)) return {};
    return {gain_over(own_, trial.misfit, floor), doubts};
  }

  Rival other_direction() const {
    return cone() ? rival(tried({.fan_factor = -1}), direction_floor) : Rival{};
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
    if (most - least < 1 || gain_over(axis.misfit, all) <= 1 || !explains(all)) return {};
    return {gain_over(own_, all),
            {{"movement",
              fmt::format(
                  "The projections fit clearly better if the object moved by about {:.1f} pixels "
                  "during the scan. Set --motion auto, or fix it more firmly and let the source "
                  "warm up.",
                  std::abs(pixels(most - least)))}}};
  }

  const Job& job_;
  const Sinograms& sinograms_;
  bool wide_;
  const std::stop_token& stop_;
  Misfit own_;
  double noise_ = 0;  ///< The share of the misfit that neighbouring views have too.
};

}  // namespace

GeometryCheck check_geometry_fit(const Job& job, const Sinograms& sinograms,
                                 const std::stop_token& stop) {
  const bool small = sinograms.places <= 160;
  RivalSearch fine(job, sinograms, small, stop);
  GeometryCheck check;
  if (fine.own().pairs >= least_pairs) check.misfit = fine.own().share();
  Rival best = fine.best();
  // The coarse copy is rid of the detector's fixed pattern, which no two opposite rays share.
  const Sinograms coarse = small ? Sinograms{} : coarser(sinograms);
  RivalSearch wide(job, small ? sinograms : coarse, true, stop);
  if (const Rival far = small ? Rival{} : wide.best(); far.gain > best.gain) best = far;
  check.doubts = best.doubts;
  check.unexplained = best.doubts.empty() && check.misfit > 0.1 && wide.is_far_above_noise();
  return check;
}

}  // namespace feldspar
