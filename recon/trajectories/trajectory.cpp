#include "recon/trajectories/trajectory.h"

#include <fmt/format.h>

#include "recon/base/error.h"

namespace feldspar {

Trajectory circle_trajectory();

std::span<const Trajectory> trajectories() {
  static const std::array all{circle_trajectory()};
  return all;
}

const Trajectory& classify(const Geometry& geometry, std::string_view file) {
  for (const Trajectory& trajectory : trajectories()) {
    if (!trajectory.misfit(geometry)) return trajectory;
  }
  const auto [cause, remedy] = *trajectories().front().misfit(geometry);
  throw input_error(fmt::format("{} {}.", file.empty() ? "The geometry" : file, cause), remedy);
}

}  // namespace feldspar
