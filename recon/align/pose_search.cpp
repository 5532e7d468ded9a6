#include "recon/align/pose_search.h"

#include <algorithm>

#include "recon/base/error.h"
#include "recon/base/parallel.h"

namespace feldspar {
namespace {

constexpr int directions = 12;
constexpr int levels = 24;
constexpr double least_overlap = 0.06;
constexpr int tilt_steps = 8;
constexpr double tilt_step_deg = 0.75;

std::vector<double> scores(const OppositeRays& rays, const std::vector<Pose>& poses,
                           const std::stop_token& stop) {
  std::vector<double> result(poses.size());
  parallel_for(std::ssize(poses), [&](std::int64_t i) {
    throw_if_stopped(stop);
    Agreement agreement;
    for (const double direction : rays.orbit().directions(directions)) {
      agreement.add(rays.pairs(poses[i], direction, levels));
    }
    // A narrow strip agrees with its mirror image by chance more easily than a wide one.
    result[i] = agreement.correlation() * std::pow(rays.overlap(poses[i]), 0.25);
  });
  return result;
}

std::size_t best_of(const std::vector<double>& scores) {
  return std::ranges::max_element(scores) - scores.begin();
}

/// The best score outside the peak at `best`, which ends where the scores rise again.
double rival_score(const std::vector<double>& scores, std::size_t best) {
  std::size_t low = best;
  std::size_t high = best;
  const auto in_peak = [&](std::size_t next, std::size_t from) {
    return scores[next] <= scores[from];
  };
  while (low > 0 && in_peak(low - 1, low)) --low;
  while (high + 1 < scores.size() && in_peak(high + 1, high)) ++high;
  double rival = 0;
  for (std::size_t i = 0; i < scores.size(); ++i) {
    if (i < low || i > high) rival = std::max(rival, scores[i]);
  }
  return rival;
}

RoughPose search_offset(const OppositeRays& rays, Pose pose, const std::stop_token& stop) {
  const SmallViews& views = rays.views();
  std::vector<Pose> poses;
  for (int step = -views.columns; step <= views.columns; ++step) {
    pose.offset_px = step * views.column_factor;
    if (rays.overlap(pose) >= least_overlap) poses.push_back(pose);
  }
  const std::vector<double> found = scores(rays, poses, stop);
  const std::size_t best = best_of(found);
  return {poses[best], found[best] > 0 ? rival_score(found, best) / found[best] : 1};
}

Pose search_tilt(const OppositeRays& rays, const Pose& start, const std::stop_token& stop) {
  std::vector<Pose> poses{start};
  for (int step = -tilt_steps; step <= tilt_steps; ++step) {
    for (int side = -2; side <= 2; ++side) {
      poses.push_back({start.offset_px + side * rays.views().column_factor, step * tilt_step_deg,
                       start.reversed});
    }
  }
  std::vector<double> found = scores(rays, poses, stop);
  // Where the tilt makes no difference, it stays.
  found.front() *= 1.02;
  return poses[best_of(found)];
}

}  // namespace

void Agreement::add(const RayPairs& rays) {
  for (int place = 1; place + 1 < rays.front.rows; ++place) {
    for (int level = 0; level < rays.front.columns; ++level) {
      const float front = slope_at(rays.front, level, place);
      const float back = slope_at(rays.back, level, place);
      if (!std::isnan(front + back)) add(front, back);
    }
  }
}

RoughPose search_pose(const OppositeRays& rays, bool reversed, const std::stop_token& stop) {
  const RoughPose upright = search_offset(rays, {.reversed = reversed}, stop);
  const Pose tilted = search_tilt(rays, upright.pose, stop);
  return tilted.tilt_deg == 0 ? upright : search_offset(rays, tilted, stop);
}

}  // namespace feldspar
