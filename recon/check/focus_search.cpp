#include "recon/check/focus_search.h"

#include <fmt/format.h>

#include <algorithm>

#include "recon/base/error.h"
#include "recon/base/parallel.h"
#include "recon/base/statistics.h"
#include "recon/preprocess/steps/reduction.h"

namespace feldspar {
namespace {

/// The other direction gives nearly a mirror image, which is nearly as sharp.
constexpr double least_direction_gain = 1.03;

/// Views that nearly agree can gain little, so there it counts how much of the rest is explained.
bool is_clear(double gain, double best_coherence) {
  return gain > 1.06 ||
         (gain > least_direction_gain && 1 - best_coherence < 0.7 * (1 - best_coherence / gain));
}

class FocusSearch {
 public:
  FocusSearch(const Job& job, const Survey& survey, int most_columns, const std::stop_token& stop)
      : focus_(job, survey, most_columns, stop),
        stop_(stop),
        helix_(job.coverage.path == Path::helix),
        cone_(job.geometry.beam == Beam::cone) {}

  FocusFit result() {
    search_widely();
    do {
      for (int round = 0; round < 2; ++round) {
        fit_.angle_error_deg = climb(&FocusPose::angle_deg, angle_step_deg());
        fit_.offset_error_px = climb(&FocusPose::offset_px, 0.5 * focus_.factor());
      }
      weigh_rivals();
    } while (focus_.refine(rivals()));
    if (helix_) weigh_rises();
    return fit_;
  }

 private:
  /// It moves the rim of the field by about half a pixel.
  double angle_step_deg() const { return degrees(1.5 / focus_.columns()); }

  std::vector<Coherence> tried(const std::vector<FocusPose>& poses) const {
    std::vector<Coherence> results(poses.size());
    parallel_for(std::ssize(poses), [&](std::int64_t i) {
      throw_if_stopped(stop_);
      results[i] = focus_.at(poses[i]);
    });
    return results;
  }

  /// The best pose, the same turning and rising the other way, and the job's own.
  std::vector<FocusPose> rivals() const {
    std::vector<FocusPose> poses(3, fit_.pose);
    poses[1].reversed = !fit_.pose.reversed;
    poses[2].falling = !fit_.pose.falling;
    poses.emplace_back();
    return poses;
  }

  /// What is stated stands unless the other way is clearly sharper.
  void weigh_rivals() {
    const auto settle = [&](bool FocusPose::* other_way) {
      std::vector<FocusPose> poses(2, fit_.pose);
      poses[0].*other_way = false;
      poses[1].*other_way = true;
      const std::vector<Coherence> two = tried(poses);
      const double gain = two[1].of_all() / std::max(two[0].of_all(), 1e-9);
      fit_.pose.*other_way = gain > least_direction_gain;
      return gain;
    };
    if (helix_) fit_.falling_gain = settle(&FocusPose::falling);
    if (cone_) fit_.reversing_gain = settle(&FocusPose::reversed);
    const std::vector<Coherence> two = tried({fit_.pose, {}});
    fit_.coherence = two[0].of_all();
    fit_.own_coherence = two[1].of_all();
    fit_.slant_change_deg = focus_.slant_change_deg(fit_.pose);
  }

  void weigh_rises() {
    constexpr int steps = 10;
    std::vector<FocusPose> poses(2 * steps + 1, fit_.pose);
    for (int step = -steps; step <= steps; ++step)
      poses[step + steps].rise_factor = std::pow(1.025, step);
    const std::vector<Coherence> all = tried(poses);
    const auto best = std::ranges::max_element(all, {}, &Coherence::of_all);
    fit_.rise_factor = poses[best - all.begin()].rise_factor;
    fit_.rise_gain = best->of_all() / std::max(all[steps].of_all(), 1e-9);
  }

  /// Returns the best pose's coherence, and the median of all.
  std::pair<double, double> take_best(const std::vector<FocusPose>& poses) {
    std::vector<double> scores;
    scores.reserve(poses.size());
    for (const Coherence& coherence : tried(poses)) scores.push_back(coherence.of_all());
    const auto best = std::ranges::max_element(scores);
    fit_.pose = poses[best - scores.begin()];
    return {*best, quantile(scores, 0.5)};
  }

  void search_widely() {
    const auto offsets = [&](FocusPose pose) {
      std::vector<FocusPose> poses;
      const int reach = focus_.columns() * 2 / 5;
      for (int step = -reach; step <= reach; ++step) {
        pose.offset_px = step * focus_.factor();
        poses.push_back(pose);
      }
      return poses;
    };
    const auto take_offset = [&](const std::vector<FocusPose>& poses) {
      const auto [best, usual] = take_best(poses);
      fit_.prominence = best > 0 ? std::clamp(1 - usual / best, 0.0, 1.0) : 0;
      return best;
    };
    double best = take_offset(offsets({}));
    const auto challenge = [&](const FocusPose& pose, double least_gain) {
      const FocusFit before = fit_;
      const double score = take_offset(offsets(pose));
      if (score > least_gain * best) {
        best = score;
      } else {
        fit_ = before;
      }
    };
    if (helix_) challenge({.falling = true}, 1.1);
    if (helix_) return;
    if (cone_) challenge({.reversed = true}, least_direction_gain);
    std::vector<FocusPose> angles;
    for (int step = -6; step <= 6; ++step) angles.emplace_back(fit_.pose).angle_deg = 1.5 * step;
    take_best(angles);
  }

  /// Moves to the top of a parabola through three trials. Returns how the groups of points differ
  /// about its place.
  double climb(double FocusPose::* member, double step) {
    for (int round = 0; round < 6; ++round) {
      std::vector<FocusPose> poses(3, fit_.pose);
      poses[0].*member -= step;
      poses[2].*member += step;
      const std::vector<Coherence> three = tried(poses);
      const double slope = three[2].of_all() - three[0].of_all(),
                   bend = 2 * three[1].of_all() - three[0].of_all() - three[2].of_all();
      if (std::abs(slope) < 1e-6 * std::abs(three[1].of_all()) && !(bend > 0)) break;
      if (!(bend > std::abs(slope) / 2)) {
        fit_.pose.*member += std::copysign(step, slope);
        continue;
      }
      fit_.pose.*member += step * slope / (2 * bend);
      double squares = 0;
      for (int group = 0; group < Coherence::groups; ++group)
        squares += std::pow(three[2].of_group(group) - three[0].of_group(group) - slope, 2);
      // Bias, from what one view has and the next has not, outweighs chance.
      return step *
             std::hypot(0.1, std::sqrt(squares / 12) / (2 * bend), 1e-3 * three[1].of_all() / bend);
    }
    return HUGE_VAL;
  }

  Focus focus_;
  const std::stop_token& stop_;
  bool helix_, cone_;
  FocusFit fit_;
};

}  // namespace

FocusFit best_focus(const Job& job, const Survey& survey, int most_columns,
                    const std::stop_token& stop) {
  return FocusSearch(job, survey, most_columns, stop).result();
}

GeometryCheck check_focus(const Job& job, const Survey& survey, const std::stop_token& stop) {
  if (!can_focus(job)) return {};
  const FocusFit fit = best_focus(job, survey, 200, stop);
  if (!(fit.coherence > (job.coverage.relay ? 0.15 : 0.02)) || fit.prominence < 0.15) return {};
  GeometryCheck check{.misfit = std::clamp(1 - fit.own_coherence / fit.coherence, 0.0, 1.0)};
  const FocusPose& pose = fit.pose;
  // What is granted to a smaller lean must not make the case for it alone.
  const double lean_rad = job.facts.axis_lean_deg ? radians(job.facts.axis_lean_deg->value) : 0;
  const double granted =
      std::max(1.0, std::cos(lean_rad + radians(pose.angle_deg)) / std::cos(lean_rad));
  const bool sharper = fit.coherence > 1.1 * granted * fit.own_coherence;
  if (fit.falling_gain > 1.06 && job.facts.helix_rise_mm) {
    check.doubts.push_back(
        {"direction", fmt::format("The projections fit a helix that rises the other way clearly "
                                  "better. Try --helix-rise {:g}.",
                                  -job.facts.helix_rise_mm->value)});
  }
  if (is_clear(fit.rise_gain, fit.rise_gain * fit.coherence) &&
      std::abs(fit.rise_factor - 1) > 0.04 && job.facts.helix_rise_mm && !pose.falling) {
    check.doubts.push_back(
        {"distances", fmt::format("A rise of about {0:.3g} mm a turn fits the projections clearly "
                                  "better. Check --helix-rise.",
                                  fit.rise_factor * job.facts.helix_rise_mm->value)});
  }
  if (is_clear(fit.reversing_gain, fit.coherence)) {
    check.doubts.push_back({"direction",
                            "The projections fit a turn in the other direction clearly better. Try "
                            "--direction auto, or change the sign of the arc."});
  }
  if (sharper && std::abs(pose.offset_px) > std::max(1.0, 3 * fit.offset_error_px)) {
    const double stored_px = pose.offset_px * job.options.of<Reduction>().binning[0];
    check.doubts.push_back(
        {"axis",
         fmt::format("An axis offset of {0:.1f} pixels fits the projections clearly better. Try "
                     "--axis-offset {0:.1f}, or auto.",
                     job.facts.axis_offset_px->value + stored_px)});
  }
  if (sharper && job.facts.axis_lean_deg &&
      std::abs(pose.angle_deg) > std::max(1.0, 3 * fit.angle_error_deg)) {
    check.doubts.push_back(
        {"axis",
         fmt::format(
             "A lean of {0:.1f}° fits the projections clearly better. Try --axis-lean {0:.1f}.",
             job.facts.axis_lean_deg->value + pose.angle_deg)});
  }
  return check;
}

}  // namespace feldspar
