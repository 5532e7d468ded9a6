#include "recon/mend/motion.h"

#include <fmt/format.h>

#include <Eigen/Dense>

#include "recon/base/parallel.h"
#include "recon/base/statistics.h"
#include "recon/mend/registration.h"

namespace feldspar {
namespace {

using Poses = std::vector<OwnPose>;

struct Motion {
  Poses poses;
  /// How much a view turns as it shifts: 0 if the object moves, 1 if the detector does, and below 0
  /// if the focal spot does.
  double lever = 0;
};

bool shows_part(const SmallScan& scan) {
  return scan.truncated() || scan.coverage().offset_detector;
}

OwnPose jolt_at(std::size_t view, const Poses& poses) {
  return poses[view] - (poses[view - 1] + poses[view + 1]) / 2;
}

// Sigmas of the blur that is taken off the views, in pixels. The wide one reaches farther, and the
// narrow one leaves less of the smooth errors of truncation.
constexpr double wide_band_px = 5, narrow_band_px = 3;

class MotionSearch {
 public:
  /// `near` tells which rows see the field.
  MotionSearch(SmallScan scan, const Motion& near, double band_px)
      : scan_(std::move(scan)), bands_(scan_.views().size()), moments_(bands_.size()) {
    axes_.reserve(bands_.size());
    for (const View& view : scan_.geometry().views) axes_.emplace_back(scan_.geometry(), view);
    parallel_for(std::ssize(bands_), [&](std::int64_t view) {
      bands_[view] = {scan_.views()[view], rows_in_field(view, near.poses[view]), band_px};
    });
  }

  std::vector<double> numbers_of(const Motion& motion) const {
    std::vector<double> numbers;
    numbers.reserve(pose_numbers * axes_.size());
    for (std::size_t view = 0; view < axes_.size(); ++view) {
      const OwnPose& pose = motion.poses[view];
      const Eigen::Vector3d shift = axes_[view].basis() * pose.head<3>(),
                            turn = degrees(1) * axes_[view].basis() *
                                   (pose.tail<3>() +
                                    motion.lever * axes_[view].turn_about_source(pose));
      for (const double value : {shift.x(), shift.y(), shift.z(), turn.x(), turn.y(), turn.z()})
        numbers.push_back(std::round(value * 1e6) / 1e6 + 0.0);
    }
    return numbers;
  }

  /// The stretches of views between sudden movements; none if there is no such movement.
  std::vector<ViewRange> rests(const Poses& poses) const {
    std::vector<double> jumps(poses.size());
    for (std::size_t view = 1; view < poses.size(); ++view)
      jumps[view] = (poses[view] - poses[view - 1]).head<2>().norm();
    const double least = std::max(0.4 * axes_.front().mm_per_px[0], 6 * quantile(jumps, 0.5));
    const auto count = static_cast<int>(poses.size());
    std::vector<ViewRange> found;
    for (int first = 0, view = 1; view <= count; ++view) {
      // A shorter rest shows too little of a turn.
      const bool ends = view == count ||
                        (jumps[view] > least && std::min(view - first, count - view) > count / 18);
      if (ends && view - first < count) found.push_back({first, view - first});
      if (ends) first = view;
    }
    return found;
  }

  bool jitters(const Poses& poses) const {
    std::vector<double> jolts{0};
    for (std::size_t view = 1; view + 1 < poses.size(); ++view)
      jolts.push_back(jolt_at(view, poses).head<2>().norm());
    return quantile(jolts, 0.5) > 0.5 * axes_.front().mm_per_px[0];
  }

  /// How far the views are from the projections of their volume.
  double misfit(const Motion& motion) {
    double sum = 0;
    for (const Registration& fit : registered(scan_.projected(model(motion, scan_.views()))))
      sum += fit.misfit();
    return sum;
  }

  /// One view hardly shows a turn or a shift along its beam, so these are fitted for each of
  /// `rests` as a whole. Without any, `turns` fits the lever.
  void improve(Motion& motion, int rounds, bool turns = false,
               const std::vector<ViewRange>& rests = {}) {
    Poses before = motion.poses;
    Views fed = scan_.views();
    for (int round = 0; round < rounds; ++round) {
      const Volume volume = model(motion, fed);
      if (turns && round == 0) take_moments(volume);
      const Views computed = scan_.projected(volume);
      feed_back(computed, fed);
      // The first volume has all of FDK's errors.
      if (round == 0) continue;
      const std::vector<Registration> fits = registered(computed);
      Motion next = motion;
      for (const ViewRange rest : rests) turn_together(rest, fits, next.poses);
      if (turns && rests.empty()) next.lever = best_lever(fits, motion);
      double largest_px = 0;
      for (int view = 0; view < std::ssize(fits); ++view) {
        OwnPose& pose = next.poses[view];
        const Eigen::Vector2d step = fits[view].shift_given((pose - motion.poses[view]).tail<3>());
        pose.head<2>() += step / std::max(1.0, step.norm() / (2 * axes_[view].mm_per_px[0]));
        if (round >= 3) pose += momentum(view, before, motion.poses);
        largest_px =
            std::max(largest_px, (pose - motion.poses[view]).norm() / axes_[view].mm_per_px[0]);
      }
      remove_common_pose(next.poses);
      for (const ViewRange rest : rests) {
        const Eigen::Vector3d shift = shift_of(rest, next.poses);
        for (int view = rest.first; view < rest.end(); ++view)
          next.poses[view][2] = axes_[view].basis().col(2).dot(shift);
      }
      before = std::exchange(motion, std::move(next)).poses;
      if (!turns && round >= 3 && largest_px < 0.01) return;
    }
  }

  /// The RMS of the shifts across the beam, in the job's pixels.
  double shift_px(const Poses& poses) const {
    double squares = 0;
    for (const OwnPose& pose : poses) squares += pose.head<2>().squaredNorm();
    return std::sqrt(squares / static_cast<double>(poses.size())) / axes_.front().mm_per_px[0] *
           scan_.block()[0];
  }

 private:
  /// Past the field's ends the volume is only guessed, and much of a helix's first turn looks
  /// there.
  RowRange rows_in_field(std::int64_t view, const OwnPose& pose) const {
    const Geometry& geometry = scan_.geometry();
    const Coverage& field = scan_.coverage();
    const double radius = field.relay ? field.field_radius_mm : 0;
    const auto rows_between = [&](double depth) {
      const auto row_at = [&](double z) {
        const DetectorPoint at =
            shadow_of(geometry, geometry.views[view], Vec3{0, 0, z} + depth * axes_[view].along[2]);
        return static_cast<int>(std::lround(at.row + pose[1] / axes_[view].mm_per_px[1]));
      };
      return std::pair<int, int>(
          std::minmax({row_at(field.field_top_mm - field.top_slope * radius),
                       row_at(field.field_bottom_mm + field.bottom_slope * radius)}));
    };
    const auto near = rows_between(radius), far = rows_between(-radius);
    const int first = std::clamp(std::max(near.first, far.first), 0, geometry.rows - 1),
              last = std::clamp(std::min(near.second, far.second), first, geometry.rows - 1);
    return {first, last - first + 1};
  }

  /// The volume without its air. The streaks there would give each view back where it lies now, and
  /// make a slow sway look like another shape.
  Volume model(const Motion& motion, const Views& views) {
    scan_.options().edit<Mending>().motion.values = numbers_of(motion);
    const Volume volume = scan_.truncated() ? scan_.wider_volume(views) : scan_.whole_volume(views);
    const float air = 0.3F * main_value(volume.voxels());
    return mapped(volume, [air](float value, Vec3) { return value > air ? value : 0; });
  }

  /// Adds what the projections lack to the views of the next volume. Otherwise the errors of FDK
  /// would pass for movement wherever the views hardly show it. Old additions fade.
  void feed_back(const Views& computed, Views& fed) const {
    parallel_for(std::ssize(fed), [&](std::int64_t view) {
      const Image& measured = scan_.views()[view];
      const RowRange rows = bands_[view].rows;
      Image lack = measured;
      for (int row = 0; row < lack.rows; ++row) {
        const int seen = std::clamp(row, rows.first, rows.end() - 1);
        for (int column = 0; column < lack.columns; ++column)
          lack.pixels[row * lack.columns + column] =
              measured.at(column, seen) - computed[view].at(column, seen);
      }
      lack = smoothed(lack, 0.7);
      for (std::size_t at = 0; at < lack.pixels.size(); ++at)
        fed[view].pixels[at] =
            0.2F * measured.pixels[at] + 0.8F * fed[view].pixels[at] + lack.pixels[at];
    });
  }

  std::vector<Registration> registered(const Views& computed) const {
    // Views that show part of the object leave errors that no volume reproduces, most of all at
    // flat ends. In whole shadows, what fits badly is the very sign of a sway.
    const bool wary = shows_part(scan_);
    std::vector<Registration> fits(computed.size());
    parallel_for(std::ssize(fits), [&](std::int64_t view) {
      fits[view] = {axes_[view], bands_[view], bands_[view].like(computed[view]), moments_[view],
                    wary};
    });
    return fits;
  }

  /// The volume takes up most of any slow movement, so steps alone would creep. Jitter needs no
  /// such help, and would overshoot.
  static OwnPose momentum(int view, const Poses& before, const Poses& now) {
    Eigen::Vector2d shift = Eigen::Vector2d::Zero();
    double weights = 0;
    for (int other = std::max(0, view - 6); other < std::min<int>(std::ssize(now), view + 7);
         ++other) {
      const double weight = std::exp(-(other - view) * (other - view) / 8.0);
      shift += weight * (now[other] - before[other]).head<2>();
      weights += weight;
    }
    OwnPose push = 0.5 * (now[view] - before[view]);
    push.head<2>() = 0.75 * shift / weights;
    return push;
  }

  /// From the jitter alone, since the volume takes up the turns of a drift.
  double best_lever(const std::vector<Registration>& fits, const Motion& motion) const {
    double normal = 0, right = 0;
    for (std::size_t view = 1; view + 1 < fits.size(); ++view) {
      const Eigen::Vector3d jolt = axes_[view].turn_about_source(jolt_at(view, motion.poses));
      const Eigen::Matrix<double, 3, 4> equations = fits[view].turn_equations();
      normal +=
          jolt.dot(equations.leftCols<3>() * axes_[view].turn_about_source(motion.poses[view]));
      right += jolt.dot(equations.col(3));
    }
    return normal > 0 ? std::clamp(motion.lever + right / normal, -2.0, 1.0) : 0;
  }

  void take_moments(const Volume& volume) {
    const auto times = [&](int axis) {
      return scan_.projected(mapped(
          volume, [axis](float value, Vec3 at) { return value * static_cast<float>(at[axis]); }));
    };
    moments_ = times(0);
    const Views along_y = times(1);
    parallel_for(std::ssize(moments_), [&](std::int64_t view) {
      const Vec3 beam = axes_[view].along[2];
      std::ranges::transform(
          moments_[view].pixels, along_y[view].pixels, moments_[view].pixels.begin(),
          [&](float x, float y) { return static_cast<float>(beam.x * x + beam.y * y); });
      moments_[view] = bands_[view].like(moments_[view]);
    });
  }

  void turn_together(ViewRange rest, const std::vector<Registration>& fits, Poses& poses) const {
    Eigen::Matrix3d normal = Eigen::Matrix3d::Zero();
    Eigen::Vector3d right = Eigen::Vector3d::Zero();
    for (int view = rest.first; view < rest.end(); ++view) {
      const Eigen::Matrix<double, 3, 4> equations =
          axes_[view].basis() * fits[view].turn_equations();
      normal += equations.leftCols<3>() * axes_[view].basis().transpose();
      right += equations.col(3);
    }
    normal.diagonal().array() += 0.01 * normal.trace() + 1e-20;
    const Eigen::Vector3d turn = normal.ldlt().solve(right);
    for (int view = rest.first; view < rest.end(); ++view)
      poses[view].tail<3>() += axes_[view].basis().transpose() * turn;
  }

  /// The one shift in space that comes closest to what these views show.
  Eigen::Vector3d shift_of(ViewRange views, const Poses& poses) const {
    Eigen::Matrix3d normal = 1e-3 * views.count * Eigen::Matrix3d::Identity();
    Eigen::Vector3d right = Eigen::Vector3d::Zero();
    for (int view = views.first; view < views.end(); ++view) {
      const Eigen::Matrix<double, 3, 2> across = axes_[view].basis().leftCols<2>();
      normal += across * across.transpose();
      right += across * poses[view].head<2>();
    }
    return normal.ldlt().solve(right);
  }

  /// No projection shows where the object is on average, or how it is turned.
  void remove_common_pose(Poses& poses) const {
    const Eigen::Vector3d shift = shift_of({0, static_cast<int>(poses.size())}, poses);
    Eigen::Vector3d turn = Eigen::Vector3d::Zero();
    for (std::size_t view = 0; view < poses.size(); ++view)
      turn += axes_[view].basis() * poses[view].tail<3>() / static_cast<double>(poses.size());
    for (std::size_t view = 0; view < poses.size(); ++view) {
      poses[view].head<2>() -= axes_[view].basis().leftCols<2>().transpose() * shift;
      poses[view].tail<3>() -= axes_[view].basis().transpose() * turn;
    }
  }

  SmallScan scan_;
  std::vector<ViewAxes> axes_;
  std::vector<ViewBand> bands_;
  Views moments_;
};

}  // namespace

MotionFit fit_motion(const SmallScan& scan) {
  std::vector<SmallScan> sizes{scan};
  while (sizes.back().geometry().columns >= 72) sizes.push_back(sizes.back().halved());
  const double band_px = scan.truncated() ? narrow_band_px : wide_band_px;
  const Motion still{Poses(scan.views().size(), OwnPose::Zero())};
  Motion motion = still;
  MotionSearch(sizes.back(), motion, wide_band_px).improve(motion, 5);
  for (std::size_t size = sizes.size() - 1; size > 0; --size)
    MotionSearch(sizes[size], motion, band_px).improve(motion, 9);
  MotionSearch finest(scan, motion, band_px);
  finest.improve(motion, sizes.size() == 1 ? 10 : 5, finest.jitters(motion.poses));
  double misfit = finest.misfit(motion);
  bool turns = false;
  if (const std::vector<ViewRange> rests = finest.rests(motion.poses); !rests.empty()) {
    Motion whole = motion;
    finest.improve(whole, 9, true, rests);
    const double turned = finest.misfit(whole);
    turns = turned < 0.99 * misfit;
    if (turns) std::tie(motion, misfit) = std::pair(whole, turned);
  }
  const double left = misfit / std::max(finest.misfit(still), 1e-30),
               moved_px = finest.shift_px(motion.poses);
  if (!(left < 0.98) || (!turns && moved_px < 0.1))
    return {.note = {Severity::info, "motion-none",
                     "The projections show no movement that stands out from their noise, so none "
                     "is corrected."}};
  return {
      finest.numbers_of(motion),
      {shows_part(scan) ? Severity::warning : Severity::info, "motion",
       fmt::format(
           "Motion: the views had shifted by {:.2f} pixels RMS{}. Their misfit falls by {:.0f}%.{}",
           moved_px, turns ? ", and the object had turned or moved along the beam" : "",
           100 * (1 - left),
           shows_part(scan) ? " The object is wider than the images, so a slow sway may remain and "
                              "distort its shape."
                            : "")}};
}

}  // namespace feldspar
