#include "recon/align/pose_fit.h"

#include <Eigen/LU>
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

/// The two unknowns, which index the vectors and matrices.
constexpr int by_offset = 0, by_tilt = 1;
using Change = Eigen::Vector2d;
using Matrix = Eigen::Matrix2d;

bool is_positive_definite(const Matrix& matrix) {
  return matrix(by_offset, by_offset) > 0 && matrix.determinant() > 0;
}

struct Equations {
  /// Products of the front's gradients with the back's, in which noise cancels.
  Matrix signal = Matrix::Zero();
  /// Products of each side's with its own, in which it does not.
  Matrix total = Matrix::Zero();
  /// What signal(by_tilt, by_tilt) would be if the edges were upright. A ball about the centre has
  /// plenty of this, and looks the same at any tilt.
  double leverage = 0;
  Eigen::Matrix<double, 2, bands> pull =
      Eigen::Matrix<double, 2, bands>::Zero();  ///< By band of heights.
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
      sums.signal += 2 * weight * (of_front * of_back.transpose() + of_back * of_front.transpose());
      sums.total += 2 * weight * (of_front * of_front.transpose() + of_back * of_back.transpose());
      sums.leverage +=
          4 * weight * std::pow(rays.turn_per_deg() * height, 2) * front.lateral * back.lateral;
      sums.near_plane.add(front.value, back.value, weight * variance);
      sums.pull.col(level * bands / levels) +=
          weight * (back.value - front.value) * (of_front + of_back);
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
      signal_ += part.signal;
      total_ += part.total;
      pull_ += part.pull.rowwise().sum();
    }
  }

  Change step() const {
    for (const Matrix& matrix : {Matrix(signal_ + 0.01 * total_), total_}) {
      if (is_positive_definite(matrix)) return matrix.inverse() * pull_;
    }
    return {total_(by_offset, by_offset) > 0 ? pull_[by_offset] / total_(by_offset, by_offset) : 0,
            0};
  }

  FittedPose result(const Pose& pose) const {
    FittedPose fit{.pose = pose};
    Change variance = Change::Zero();
    double leverage = 0;
    for (const Equations& part : parts_) {
      leverage += part.leverage;
      fit.agreement.add(part.agreement);
      fit.by_direction.push_back(part.near_plane);
      variance[by_offset] +=
          (part.pull.row(by_offset) / signal_(by_offset, by_offset)).squaredNorm();
      variance[by_tilt] += (signal_.inverse().row(by_tilt) * part.pull).squaredNorm();
    }
    const bool offset_fixed = signal_(by_offset, by_offset) > 0;
    fit.offset_error_px = offset_fixed ? std::sqrt(variance[by_offset]) : unknown;
    const bool tilt_fixed =
        is_positive_definite(signal_) && signal_(by_tilt, by_tilt) > least_tilt_signal * leverage;
    fit.tilt_error_deg = tilt_fixed ? std::sqrt(variance[by_tilt]) : unknown;
    fit.offset_px_per_deg =
        offset_fixed ? -signal_(by_offset, by_tilt) / signal_(by_offset, by_offset) : 0;
    return fit;
  }

 private:
  std::vector<Equations> parts_;
  Matrix signal_ = Matrix::Zero(), total_ = Matrix::Zero();
  Change pull_ = Change::Zero();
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
        std::hypot(step[by_offset] / views.column_factor, step[by_tilt] * corner_px_per_deg);
    pose.offset_px += step[by_offset] / std::max(1.0, distance);
    pose.tilt_deg += step[by_tilt] / std::max(1.0, distance);
    if (distance < 0.02 || steps == most_steps) return comparison.result(pose);
  }
}

}  // namespace feldspar
