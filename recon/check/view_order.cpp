#include "recon/check/view_order.h"

#include "recon/base/statistics.h"

namespace feldspar {

namespace {

/// The mean square difference of two views' slopes over a few places, which drift does not change.
double distance_between(const Sinograms& sinograms, int one, int other) {
  const int reach = std::max(2, sinograms.places / 32);
  double sum = 0, count = 0;
  for (int place = reach; place < sinograms.places; place += reach / 2) {
    const auto slope = [&](int view) {
      return sinograms.at(view, place)[0] - sinograms.at(view, place - reach)[0];
    };
    const double difference = slope(one) - slope(other);
    if (std::isnan(difference)) continue;
    sum += difference * difference;
    ++count;
  }
  return sum / std::max(count, 1.0);
}

}  // namespace

std::optional<Doubt> order_doubt(const Job& job, const Sinograms& sinograms) {
  const int views = static_cast<int>(sinograms.views.size());
  if (views < 48 || job.coverage.moving_detector || job.coverage.step_rad > radians(6))
    return std::nullopt;
  std::vector<double> near, far, steps;
  for (int view = 0; view + 1 < views; ++view) {
    near.push_back(distance_between(sinograms, view, view + 1));
    far.push_back(distance_between(sinograms, view, (view + views / 5) % views));
    steps.push_back(sinograms.angles[view + 1] - sinograms.angles[view]);
  }
  const double unrelated = quantile(far, 0.5), usual_step = quantile(steps, 0.5),
               usual = quantile(near, 0.5);
  if (!(unrelated > 30 * std::pow(sinograms.noise, 2) + 1e-8)) return std::nullopt;
  if (usual > 0.6 * unrelated) {
    return Doubt{"movement",
                 "Neighbouring views differ as much as distant ones do. Check that the images are "
                 "in the order of their angles, and that the object does not shake."};
  }
  int jumps = 0;
  for (int view = 2; view + 3 < views; ++view) {
    const double calm = near[view] / 20 / std::pow(std::max(1.0, steps[view] / usual_step), 2);
    if (near[view] < 0.2 * unrelated || usual > calm) continue;
    // A plate changes as quickly when it turns edge-on, but over several views, and only twice.
    const bool before = std::max(near[view - 2], near[view - 1]) < calm,
               after = std::max(near[view + 1], near[view + 2]) < calm;
    jumps += before || after ? 1 : 0;
    if (!(before && after) && jumps < 10) continue;
    return Doubt{
        "movement",
        fmt::format("The picture jumps between views {} and {}. Check that the images are in the "
                    "order of their angles and that none is missing; if so, the object moved.",
                    job.kept_views[sinograms.views[view]],
                    job.kept_views[sinograms.views[view + 1]])};
  }
  return std::nullopt;
}

std::optional<Doubt> open_turn_doubt(const Job& job, const Sinograms& sinograms) {
  const int views = static_cast<int>(sinograms.views.size());
  if (views < 16 || job.coverage.moving_detector || !sinograms.in_sequence) return std::nullopt;
  const double span = sinograms.angles.back() - sinograms.angles.front();
  const double gap_steps = std::abs(2 * pi - span) / (span / (views - 1));
  if (gap_steps > 1.5) return std::nullopt;
  double roughest = 0;
  std::vector<double> far;
  for (int view = 0; view + 1 < views; ++view) {
    roughest = std::max(roughest, distance_between(sinograms, view, view + 1));
    far.push_back(distance_between(sinograms, 0, view + 1));
  }
  const double seam = far.back();
  // Half a turn ends on the mirror image of its first view, which may be only a little unlike it.
  const double explained = 2 * roughest * std::max(1.0, gap_steps * gap_steps);
  if (seam < explained + 1e-8 || seam < 0.2 * quantile(far, 0.5)) return std::nullopt;
  return Doubt{"arc",
               "The angles make a whole turn, but the last view does not lead back to the first. "
               "If the scan was cut short, set --arc to the angle that it reached; if not, the "
               "object moved."};
}

}  // namespace feldspar
