#include "recon/align/pose_fit.h"

#include <algorithm>
#include <limits>

#include "recon/base/error.h"
#include "recon/base/parallel.h"

namespace feldspar {
namespace {

constexpr int most_steps = 8;
constexpr int all_levels = 1 << 20;
constexpr int bands = 8;
constexpr double least_tilt_signal = 0.005;
constexpr double unknown = std::numeric_limits<double>::infinity();

/// The two unknowns.
struct Change {
  double offset = 0, tilt = 0;
};

/// Rows are equations, columns unknowns.
struct Matrix {
  Change offset, tilt;

  void add(Change equation, Change unknowns, double weight) {
    offset = {offset.offset + weight * equation.offset * unknowns.offset,
              offset.tilt + weight * equation.offset * unknowns.tilt};
    tilt = {tilt.offset + weight * equation.tilt * unknowns.offset,
            tilt.tilt + weight * equation.tilt * unknowns.tilt};
  }
  void add(const Matrix& other, double weight) {
    add({1, 0}, other.offset, weight);
    add({0, 1}, other.tilt, weight);
  }
  double determinant() const { return offset.offset * tilt.tilt - offset.tilt * tilt.offset; }
  bool positive() const { return offset.offset > 0 && determinant() > 0; }
  Change solve(Change right) const {
    return {(tilt.tilt * right.offset - offset.tilt * right.tilt) / determinant(),
            (offset.offset * right.tilt - tilt.offset * right.offset) / determinant()};
  }
};

struct Equations {
  /// Products of the front's gradients with the back's, in which noise cancels.
  Matrix signal;
  /// Products of each side's with its own, in which it does not.
  Matrix total;
  /// What signal.tilt.tilt would be if the edges were upright. A ball about the centre has plenty
  /// of this, and looks the same at any tilt.
  double leverage = 0;
  std::array<Change, bands> pull{};  ///< By band of heights.
  Agreement agreement;
  Agreement near_plane;
};

/// A slope, and how it changes: per mm to the side and upward, and per radian that the line along
/// which it is taken rises.
struct Local {
  double value, lateral, upward, turning;

  bool missing() const { return std::isnan(value + lateral + upward + turning); }
};

Local local(const Image& rays, const RayPairs& grid, int level, int place) {
  const int below = std::max(level - 1, 0);
  const int above = std::min(level + 1, rays.columns - 1);
  return {
      slope_at(rays, level, place),
      (slope_at(rays, level, place + 1) - slope_at(rays, level, place - 1)) /
          (2 * grid.lateral_step_mm),
      (slope_at(rays, above, place) - slope_at(rays, below, place)) / (2 * grid.height_step_mm),
      (rays.at(above, place) - rays.at(below, place)) * grid.lateral_step_mm / grid.height_step_mm};
}

/// Each pair's variance as a share of the mean. Photon noise grows exponentially with the line
/// integral. Where the two sides agree well, what is left is the cone angle's doing, and does not.
Image relative_variances(const RayPairs& pairs, double correlation) {
  const double noise_share = std::clamp(5 * (0.97 - correlation), 0.0, 0.9);
  Image shares = pairs.front;
  double sum = 0;
  double count = 0;
  for (std::size_t i = 0; i < shares.pixels.size(); ++i) {
    const float integral = (pairs.front.pixels[i] + pairs.back.pixels[i]) / 2;
    if (std::isnan(integral)) continue;
    sum += shares.pixels[i] = std::exp(std::clamp(integral, 0.0F, 10.0F));
    ++count;
  }
  const auto scale = static_cast<float>(noise_share * count / sum);
  for (float& share : shares.pixels) share = static_cast<float>(1 - noise_share) + scale * share;
  return shares;
}

Equations equations_of(const OppositeRays& rays, const RayPairs& pairs) {
  Equations sums;
  sums.agreement.add(pairs);
  if (sums.agreement.energy == 0) return sums;
  const double variance =
      (sums.agreement.difference + 1e-4 * sums.agreement.energy) / sums.agreement.pairs;
  // Off the source's plane, the two rays of a pair cross a point at a depth d at heights that are
  // 2·d / source_to_axis of their height apart. Level edges there mislead, so they count less.
  const double width_mm = pairs.lateral_step_mm * rays.views().columns;
  const double parting = rays.source_to_axis_mm() > 0 ? 2 * width_mm / rays.source_to_axis_mm() : 0;

  const Image shares = relative_variances(pairs, sums.agreement.correlation());
  const int levels = pairs.front.columns;
  for (int place = 2; place + 2 < pairs.front.rows; ++place) {
    const double lateral = pairs.first_lateral_mm + place * pairs.lateral_step_mm;
    for (int level = 0; level < levels; ++level) {
      const Local front = local(pairs.front, pairs, level, place);
      const Local back = local(pairs.back, pairs, level, place);
      if (front.missing() || back.missing()) continue;
      const double height = pairs.first_height_mm + level * pairs.height_step_mm;
      const auto gradient = [&](const Local& side) {
        return Change{
            rays.lateral_mm_per_px() * side.lateral,
            rays.turn_per_deg() * (height * side.lateral - lateral * side.upward - side.turning)};
      };
      const Change of_front = gradient(front);
      const Change of_back = gradient(back);
      const double doubt = parting * height * (front.upward + back.upward) / 2;
      const double weight = 1 / (variance * shares.at(level, place) + doubt * doubt);
      sums.signal.add(of_front, of_back, 2 * weight);
      sums.signal.add(of_back, of_front, 2 * weight);
      sums.total.add(of_front, of_front, 2 * weight);
      sums.total.add(of_back, of_back, 2 * weight);
      sums.leverage +=
          4 * weight * std::pow(rays.turn_per_deg() * height, 2) * front.lateral * back.lateral;
      sums.near_plane.add(front.value, back.value, weight * variance);
      Change& pull = sums.pull[level * bands / levels];
      pull.offset += weight * (back.value - front.value) * (of_front.offset + of_back.offset);
      pull.tilt += weight * (back.value - front.value) * (of_front.tilt + of_back.tilt);
    }
  }
  return sums;
}

/// One comparison of all directions.
class Comparison {
 public:
  Comparison(const OppositeRays& rays, const Pose& pose, const std::vector<double>& directions,
             const std::stop_token& stop)
      : parts_(directions.size()) {
    parallel_for(std::ssize(directions), [&](std::int64_t i) {
      throw_if_stopped(stop);
      parts_[i] = equations_of(rays, rays.pairs(pose, directions[i], all_levels));
    });
    for (const Equations& part : parts_) {
      signal_.add(part.signal, 1);
      total_.add(part.total, 1);
      for (const Change& pull : part.pull)
        pull_ = {pull_.offset + pull.offset, pull_.tilt + pull.tilt};
    }
  }

  Change step() const {
    Matrix damped = signal_;
    damped.add(total_, 0.01);
    if (damped.positive()) return damped.solve(pull_);
    if (total_.positive()) return total_.solve(pull_);
    return {.offset = total_.offset.offset > 0 ? pull_.offset / total_.offset.offset : 0};
  }

  FittedPose result(const Pose& pose) const {
    FittedPose fit{.pose = pose};
    Change variance;
    double leverage = 0;
    for (const Equations& part : parts_) {
      leverage += part.leverage;
      fit.agreement.add(part.agreement);
      fit.by_direction.push_back(part.near_plane);
      for (const Change& pull : part.pull) {
        variance.offset += std::pow(pull.offset / signal_.offset.offset, 2);
        variance.tilt += std::pow(signal_.solve(pull).tilt, 2);
      }
    }
    const bool offset_fixed = signal_.offset.offset > 0;
    fit.offset_error_px = offset_fixed ? std::sqrt(variance.offset) : unknown;
    const bool tilt_fixed = signal_.positive() && signal_.tilt.tilt > least_tilt_signal * leverage;
    fit.tilt_error_deg = tilt_fixed ? std::sqrt(variance.tilt) : unknown;
    fit.offset_px_per_deg = offset_fixed ? -signal_.offset.tilt / signal_.offset.offset : 0;
    return fit;
  }

 private:
  std::vector<Equations> parts_;
  Matrix signal_, total_;
  Change pull_;
};

}  // namespace

FittedPose fit_pose(const OppositeRays& rays, const Pose& start, int directions,
                    const std::stop_token& stop) {
  const SmallViews& views = rays.views();
  const double corner_px_per_deg = radians(1) * std::hypot(views.columns, views.rows) / 2;
  const std::vector<double> angles = rays.orbit().directions(directions);
  Pose pose = start;
  for (int steps = 1;; ++steps) {
    const Comparison comparison(rays, pose, angles, stop);
    const Change step = comparison.step();
    // In small pixels; the gradients hold for about one.
    const double distance =
        std::hypot(step.offset / views.column_factor, step.tilt * corner_px_per_deg);
    pose.offset_px += step.offset / std::max(1.0, distance);
    pose.tilt_deg += step.tilt / std::max(1.0, distance);
    if (distance < 0.02 || steps == most_steps) return comparison.result(pose);
  }
}

}  // namespace feldspar
