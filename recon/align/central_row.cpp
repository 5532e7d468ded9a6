#include "recon/align/central_row.h"

#include <algorithm>

#include "recon/base/error.h"
#include "recon/base/parallel.h"
#include "recon/geometry/circular.h"
#include "recon/preprocess/intensity.h"
#include "recon/scan/smoothing.h"

namespace feldspar {
namespace {

constexpr int compared_views = 24, compared_columns = 96, compared_planes = 32;

/// Of the images, and of their noise alone.
struct Slope {
  double value = 0, noise = 0;
};

struct SlopeMisfit {
  double squares = 0, noise = 0, energy = 0;
  int planes = 0;

  /// What noise does not explain, on the safe side by four standard errors.
  double difference() const {
    return std::max(squares - noise, 0.0) + 4 * noise * std::sqrt(2.0 / std::max(planes, 1));
  }
  /// From 0 if the slopes agree to 1 if they have nothing in common.
  double relative() const { return planes >= 100 && energy > 0 ? squares / energy : 1; }

  /// A false row lessens the misfit of beam hardening a little. It may also tilt the planes across
  /// more of the object, or leave fewer in the images, which only seems to fit better.
  bool clearly_beats(const SlopeMisfit& other) const {
    return planes >= 100 && other.planes >= 100 && difference() < 0.05 * energy &&
           difference() * other.energy < 0.2 * other.difference() * energy &&
           planes > 0.7 * other.planes &&
           difference() / planes < 0.2 * other.difference() / other.planes;
  }
};

/// Any two views give the same slope of the object's integral over a plane through both sources
/// (Grangeat, 1991; Aichert et al., IEEE Trans. Med. Imaging 34, 2015).
class PlaneSlopes {
 public:
  PlaneSlopes(const Job& job, const Survey& survey, const std::stop_token& stop)
      : geometry_(thinned(job.geometry, compared_views)),
        factor_(1 + (std::min(geometry_.columns, 4 * geometry_.rows) - 1) / compared_columns),
        images_(geometry_.views.size()),
        noises_(images_.size()),
        own_(nearest_circular_scan(geometry_)) {
    const Intensity intensity(job, survey);
    parallel_for(std::ssize(images_), [&](std::int64_t i) {
      throw_if_stopped(stop);
      const auto view = static_cast<int>(std::ranges::find(job.geometry.views, geometry_.views[i]) -
                                         job.geometry.views.begin());
      Image whole = intensity.line_integrals(read_image(*job.projections, view), view);
      images_[i] = shrunk(whole);
      // Smoothing leaves nothing of the object in a chequerboard of signs, but as much noise.
      for (int row = 0; row < whole.rows; ++row) {
        for (int column = row % 2; column < whole.columns; column += 2)
          whole.pixels[std::size_t{1} * row * whole.columns + column] *= -1;
      }
      noises_[i] = shrunk(whole);
    });
    air_ = 0.1F * std::ranges::max(images_.front().pixels);
  }

  int factor() const { return factor_; }

  SlopeMisfit misfit(double change_px) const {
    CircularScan wanted = own_;
    *wanted.central_row_px += change_px;
    // The axis stays where it is in the images.
    wanted.axis_offset_px +=
        change_px * std::tan(radians(own_.tilt_deg)) * own_.pixel_mm[1] / own_.pixel_mm[0];
    const Geometry trial = adjusted(geometry_, wanted);
    std::vector<ProjectionMatrix> matrices;
    matrices.reserve(trial.views.size());
    for (const View& view : trial.views) matrices.push_back(projection_matrix(trial, view));
    SlopeMisfit sums;
    for (std::size_t a = 0; a < images_.size(); ++a) {
      for (std::size_t b = 0; b < a; ++b) {
        // Near pairs hardly depend on the row, and opposite ones have steep planes.
        const double apart_deg =
            std::abs(std::remainder(own_.angles_deg[a] - own_.angles_deg[b], 360));
        if (apart_deg < 110 || apart_deg > 155) continue;
        for (int plane = 0; plane < compared_planes; ++plane) {
          const View &first = trial.views[a], &second = trial.views[b];
          const double row = (plane + std::fmod((a * images_.size() + b) * std::numbers::phi, 1)) *
                             trial.rows / compared_planes;
          const Vec3 ray =
              pixel_position(trial, first, (trial.columns - 1) / 2.0, row) - first.source;
          const Vec3 normal = normalised(cross(second.source - first.source, ray));
          const auto one = slope(first, matrices[a], a, normal),
                     other = slope(second, matrices[b], b, normal);
          if (!one || !other) continue;
          ++sums.planes;
          sums.squares += std::pow(one->value - other->value, 2);
          sums.noise += std::pow(one->noise - other->noise, 2);
          sums.energy += one->value * one->value + other->value * other->value;
        }
      }
    }
    return sums;
  }

 private:
  Image shrunk(const Image& whole) const {
    return smoothed_and_transposed(smoothed_and_transposed(whole, {factor_, 1.2}), {factor_, 1.2});
  }

  /// Empty if the plane leaves the image above or below, or within the object.
  std::optional<Slope> slope(const View& view, const ProjectionMatrix& matrix, std::size_t index,
                             Vec3 normal) const {
    const Image& image = images_[index];
    const Vec3 centre = view.detector_centre - view.source;
    const Vec3 ahead = normalised(centre - dot(centre, normal) * normal),
               aside = cross(normal, ahead);
    const double step_rad = factor_ * own_.pixel_mm[0] / own_.source_to_detector_mm;
    const int reach = 3 * image.columns / 5;
    Slope sum;
    for (int step = -reach; step <= reach; ++step) {
      const Vec3 ray = ahead + step * step_rad * aside;
      const double norm = length(ray);
      for (const double side : {-1.0, 1.0}) {
        const DetectorPoint at =
            project(matrix, view.source + ray + side * step_rad * norm * normal);
        const double column = (at.column + 0.5) / factor_ - 0.5,
                     row = (at.row + 0.5) / factor_ - 0.5;
        if (row < 1 || row > image.rows - 2) return std::nullopt;
        const float value = bilinear(image, column, row);
        if (std::abs(step) == reach && value > air_) return std::nullopt;
        sum.value += side * value / (norm * norm);

        sum.noise += side * bilinear(noises_[index], column, row) / (norm * norm);
      }
    }
    return sum;
  }

  Geometry geometry_;
  int factor_;
  std::vector<Image> images_, noises_;
  CircularScan own_;
  float air_ = 0;
};

}  // namespace

std::optional<double> find_central_row(const Job& job, const Survey& survey,
                                       const std::stop_token& stop) {
  const Geometry& geometry = job.geometry;
  if (geometry.beam != Beam::cone || job.coverage.path != Path::circle || geometry.rows < 24 ||
      geometry.views.size() < compared_views)
    return std::nullopt;
  const PlaneSlopes slopes(job, survey, stop);
  const SlopeMisfit own = slopes.misfit(0);
  double change_px = 0, best = own.relative();
  const double widest_px = geometry.rows / 5.0;
  for (int round = 0; std::ldexp(widest_px, -round) > 0.2 * slopes.factor(); ++round) {
    const double step_px = std::ldexp(widest_px, -round);
    // The first round looks at all rows.
    const int reach = round == 0 ? 3 : 1;
    std::vector<std::pair<double, double>> trials(std::size_t{2} * reach);
    parallel_for(std::ssize(trials), [&](std::int64_t i) {
      throw_if_stopped(stop);
      const double change =
          change_px + step_px * static_cast<double>(i < reach ? i - reach : i - reach + 1);
      trials[i] = {slopes.misfit(change).relative(), change};
    });
    std::tie(best, change_px) = std::min(std::ranges::min(trials), {best, change_px});
  }
  const SlopeMisfit found = slopes.misfit(change_px);
  // A small change may only make up for an error of the offset or the tilt.
  if (std::abs(change_px) < 5 * slopes.factor() || !found.clearly_beats(own)) return std::nullopt;
  // A flat face that is seen edge-on shows the least movement, so rows far from it fit better
  // too. But they all fit alike, whereas the true row lies in a valley.
  for (const int way : {-1, 1}) {
    const SlopeMisfit beside = slopes.misfit(change_px + 12.0 * way * slopes.factor());
    if (beside.planes < 100 ||
        beside.difference() * found.energy < 1.6 * found.difference() * beside.energy)
      return std::nullopt;
  }
  return std::round(10 * (job.facts.central_row_px->value + change_px)) / 10;
}

}  // namespace feldspar
