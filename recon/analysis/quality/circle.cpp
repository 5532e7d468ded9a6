#include "recon/analysis/quality/circle.h"

#include <algorithm>

#include "recon/volume/histogram.h"

namespace feldspar {
namespace {

constexpr int rays = 180;
constexpr double least_radius_voxels = 12;
constexpr double most_out_of_round = 0.03;

/// Where a ray leaves what is above `level`. The running sum peaks there, whatever noise and pores
/// lie on the way. Empty if the ray ends first.
std::optional<double> edge_along(const Section& section, Vec3 from, Vec3 direction, double level) {
  const double step_mm = 0.5 * section.pitch_mm();
  double sum = 0, best = 0, before = 0;
  std::optional<double> edge_mm;
  for (int step = 0;; ++step) {
    const double height =
        value_at(section.voxels, from + step * step_mm * direction, Interpolation::linear) - level;
    if (!std::isfinite(height)) return sum < best ? edge_mm : std::nullopt;
    if (before > 0 && height <= 0 && sum == best) {
      edge_mm = step_mm * (step - 1 + before / (before - height));
    }
    sum += height;
    best = std::max(best, sum);
    before = height;
  }
}

/// The shift of a circle's centre is the first harmonic of its edge's distance.
std::optional<Circle> refitted(const Section& section, Vec3 centre, double level) {
  std::array<double, rays> edges_mm{};
  Circle circle{.centre = centre};
  for (int ray = 0; ray < rays; ++ray) {
    const Vec3 direction = section.direction(2 * pi * ray / rays);
    const std::optional<double> edge_mm = edge_along(section, centre, direction, level);
    if (!edge_mm) return std::nullopt;
    edges_mm[ray] = *edge_mm;
    circle.radius_mm += *edge_mm / rays;
    circle.centre = circle.centre + 2 * *edge_mm / rays * direction;
  }
  // Neighbouring rays share the shape but not the noise.
  double shared = 0;
  for (int ray = 0; ray < rays; ++ray) {
    shared +=
        (edges_mm[ray] - circle.radius_mm) * (edges_mm[(ray + 2) % rays] - circle.radius_mm) / rays;
  }
  circle.out_of_round_mm = std::sqrt(std::max(0.0, shared));
  return circle;
}

std::optional<Circle> circle_above(const Section& section, const Plane& plane, const Image& image,
                                   double level) {
  Vec3 sum;
  double count = 0;
  for (int row = 0; row < image.rows; ++row) {
    for (int column = 0; column < image.columns; ++column) {
      if (!(image.at(column, row) > level)) continue;
      sum = sum + plane.position(column, row);
      ++count;
    }
  }
  if (count == 0) return std::nullopt;
  std::optional<Circle> circle = Circle{.centre = sum / count};
  for (int pass = 0; circle && pass < 4; ++pass) circle = refitted(section, circle->centre, level);
  const bool usable = circle && circle->radius_mm >= least_radius_voxels * section.pitch_mm() &&
                      circle->out_of_round_mm < most_out_of_round * circle->radius_mm;
  return usable ? circle : std::nullopt;
}

}  // namespace

std::optional<Circle> find_circle(const Section& section, Vec3 point) {
  const Plane plane = plane_across(bounds_of(section.voxels.grid), section.axes, point, 512);
  const Image image = sample_plane(section.voxels, plane, Interpolation::nearest);
  const Grid raster{.size = {image.columns, image.rows, 1}};
  const Histogram histogram = histogram_of({image.pixels.data(), raster, {.size = raster.size}});

  // Dense inserts draw the threshold above the body that holds them, so lower levels are tried too.
  std::optional<Circle> found;
  const ValueRange below{histogram.window.low, histogram.threshold};
  for (const double part : {1.0, 0.5, 0.25, 0.1}) {
    const std::optional<Circle> circle = circle_above(section, plane, image, below.at(part));
    if (circle && (!found || circle->radius_mm > 1.3 * found->radius_mm)) found = circle;
  }
  return found;
}

}  // namespace feldspar
