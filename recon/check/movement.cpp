#include "recon/check/movement.h"

#include <fmt/format.h>

#include <algorithm>

#include "recon/check/outline.h"
#include "recon/geometry/circular.h"

namespace feldspar {
namespace {

constexpr double most_movement_px = 0.5;

using Marginal = std::vector<float>;

/// How far `to` is `from` moved toward higher indices. Empty for profiles with nothing to hold on
/// to, as a long cylinder's rows are.
std::optional<double> shift_px(const Marginal& from, const Marginal& to) {
  const int size = static_cast<int>(from.size()), reach = size / 8;
  std::vector<double> misfits;
  for (int shift = -reach; shift <= reach; ++shift) {
    // The spread of the differences ignores a drift of the source.
    double sum = 0, squares = 0;
    for (int at = reach; at < size - reach; ++at) {
      const double difference = to[at + shift] - from[at];
      sum += difference;
      squares += difference * difference;
    }
    misfits.push_back(std::max(0.0, squares - sum * sum / (size - 2 * reach)));
  }
  const auto best = std::ranges::min_element(misfits);
  const bool distinct = 5 * *best < std::min(misfits.front(), misfits.back());
  if (!distinct) return std::nullopt;
  const double bend = best[-1] - 2 * *best + best[1];
  return best - misfits.begin() - reach + (bend > 0 ? 0.5 * (best[-1] - best[1]) / bend : 0);
}

}  // namespace

std::optional<std::array<double, 2>> movement_px(const Job& job, const Survey& survey) {
  if (job.coverage.relay || !turns_about_axis(job.coverage.path)) return std::nullopt;
  const std::vector<double> angles = nearest_circular_scan(job.geometry).angles_deg;
  const int last = static_cast<int>(angles.size()) - 1;
  if (last < 3 || std::abs(angles[last] - angles[0]) < 270) return std::nullopt;
  const double steps_deg = angles[1] - angles[0] + angles[last] - angles[last - 1];
  const double gap_deg = std::remainder(angles[0] - angles[last], 360);
  if (!(std::abs(gap_deg) < 1.5 * std::abs(steps_deg))) return std::nullopt;

  const auto view = [&](int index) {
    const Glimpse& glimpse = *std::ranges::find(survey.glimpses, index, &Glimpse::view);
    const auto integrals = [&](auto means) {
      return rough_integrals(job, survey, glimpse.*means, survey.flat_glimpse.*means,
                             survey.dark_glimpse.*means);
    };
    return std::array{integrals(&Glimpse::column_means), integrals(&Glimpse::row_means)};
  };

  std::array<double, 2> moved{};
  for (int axis = 0; axis < 2; ++axis) {
    // Apart from what the geometry states of the detector's own shifts.
    const auto between = [&](int from, int to) {
      const auto origin = [&](int index) {
        const DetectorPoint point =
            project(projection_matrix(job.geometry, job.geometry.views[index]), {});
        return axis == 0 ? point.column : point.row;
      };
      const std::optional<double> shift = shift_px(view(from)[axis], view(to)[axis]);
      return shift ? *shift - (origin(to) - origin(from)) : 0;
    };
    const double steps_px = between(0, 1) + between(last - 1, last);
    moved[axis] = between(0, last) + steps_px * gap_deg / steps_deg;
  }
  return moved;
}

std::optional<Note> movement_note(const Job& job, const Survey& survey) {
  const std::optional<std::array<double, 2>> moved = movement_px(job, survey);
  if (!moved) {
    return Note{
        Severity::info, "movement-unchecked",
        "Movement was not checked, because the last view does not come round to the first."};
  }
  const auto [across_px, along_px] = *moved;
  if (std::hypot(across_px, along_px) < most_movement_px) return std::nullopt;
  return Note{Severity::warning, "movement",
              fmt::format("Between the first and last view the object moved {:.1f} pixels across "
                          "the axis and {:.1f} along it, which doubles edges. Set --motion auto, "
                          "or fix it more firmly and let the source warm up.",
                          std::abs(across_px), std::abs(along_px))};
}

}  // namespace feldspar
