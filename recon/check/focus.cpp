#include "recon/check/focus.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "recon/base/error.h"
#include "recon/base/parallel.h"
#include "recon/methods/kernel_geometry.h"
#include "recon/preprocess/intensity.h"
#include "recon/scan/smoothing.h"

namespace feldspar {
namespace {

constexpr int focused_views = 96;
constexpr int coarsest_columns = 48;
constexpr std::size_t refined_points = 4000;

double roughness_of(const Image& bands) {
  double sum = 0;
  for (std::size_t at = 1; at < bands.pixels.size(); ++at)
    sum += std::abs(bands.pixels[at] - bands.pixels[at - 1]);
  return sum;
}

/// All over a circle; of a helix, a turn or two around the view that shows most.
std::vector<int> views_to_focus(const Job& job, const Survey& survey) {
  const auto all = static_cast<int>(job.geometry.views.size());
  int span = all, first = 0;
  if (job.coverage.relay) {
    span = std::min(all, static_cast<int>(1.6 * 2 * pi / job.coverage.step_rad));
    const int richest = std::ranges::max(survey.glimpses, {}, [](const Glimpse& glimpse) {
                          return roughness_of(glimpse.bands);
                        }).view;
    first = std::clamp(richest - span / 2, 0, all - span);
  }
  std::vector<int> views(std::min(span, focused_views));
  for (std::int64_t i = 0; i < std::ssize(views); ++i)
    views[i] = first + static_cast<int>(i * span / std::ssize(views));
  return views;
}

Image shrunk_by(const Image& image, int factor, double sigma) {
  const int down = std::min(factor, image.rows);
  return smoothed_and_transposed(smoothed_and_transposed(image, {factor, sigma}), {down, sigma});
}

std::vector<double> column_sums(const std::vector<Image>& images) {
  std::vector<double> sums(images.front().columns);
  for (const Image& image : images) {
    for (std::size_t at = 0; at < image.pixels.size(); ++at)
      sums[at % sums.size()] += image.pixels[at];
  }
  return sums;
}

/// 1 if the object's shadow lies about evenly on both sides of this column, and 0 if on one.
float balance_about(const std::vector<double>& shadow, double column) {
  const auto twice = static_cast<int>(std::lround(2 * column));
  double shared = 0, possible = 1e-30;
  for (int at = std::max(0, twice + 1 - static_cast<int>(shadow.size())); at < twice - at; ++at) {
    shared += 2 * shadow[at] * shadow[twice - at];
    possible += shadow[at] * shadow[at] + shadow[twice - at] * shadow[twice - at];
  }
  return static_cast<float>(std::clamp(3 * shared / possible - 1.5, 0.0, 1.0));
}

/// One view's details, as seen from any point.
class DetailView {
 public:
  DetailView(const Geometry& geometry, const View& view, const Image& details, int factor)
      : details_(details) {
    ProjectionMatrix matrix = projection_matrix(geometry, view);
    for (int i = 0; i < 8; ++i)
      matrix[i / 4][i % 4] =
          (matrix[i / 4][i % 4] + (1 - factor) / 2.0 * matrix[2][i % 4]) / factor;
    matrix_ = voxel_matrix({}, matrix);
    const double angle = source_angle_rad(geometry.beam, view);
    const Vec3 turn = geometry.beam == Beam::cone
                          ? Bearings(angle).across / std::hypot(view.source.x, view.source.y)
                          : Vec3{};
    turns_ = voxel_plane({}, {-turn.x / (2 * pi), -turn.y / (2 * pi), 0, 2 + angle / (2 * pi)});
  }

  /// NaN off the image.
  float at(float x, float y, float z) const {
    const float magnify = 1 / matrix_.depth(x, y, z);
    const float u = matrix_.column(x, y, z) * magnify, v = matrix_.row(x, y, z) * magnify;
    if (!(u >= 1 && u < details_.columns - 2 && v >= 1 && v < details_.rows - 2)) return NAN;
    const auto column = static_cast<int>(u), row = static_cast<int>(v);
    const auto along = [&](int line) {
      return details_.at(column, line) +
             (u - column) * (details_.at(column + 1, line) - details_.at(column, line));
    };
    return along(row) + (v - row) * (along(row + 1) - along(row));
  }

  /// The direction of the ray through a point, seen from above, roughly and in turns above 0.
  float turns(float x, float y) const { return turns_(x, y, 0); }

 private:
  const Image& details_;
  VoxelMatrix matrix_;
  VoxelPlane turns_;
};

/// The products of every two views' details, and what they would be for equal ones.
std::array<float, 2> of_all_views(std::span<const DetailView> views, Vec3 point) {
  const auto x = static_cast<float>(point.x), y = static_cast<float>(point.y),
             z = static_cast<float>(point.z);
  float sum = 0, squares = 0, count = 0;
  for (const DetailView& view : views) {
    const float value = view.at(x, y, z);
    if (std::isnan(value)) continue;
    sum += value;
    squares += value * value;
    ++count;
  }
  return {sum * sum - squares, (count - 1) * squares};
}

/// The same for views from opposite sides alone. A round object's outline meets itself in all views
/// from one side, whatever the offset.
std::array<float, 2> of_opposite_views(std::span<const DetailView> views, Vec3 point) {
  constexpr int directions = 24;
  const auto x = static_cast<float>(point.x), y = static_cast<float>(point.y),
             z = static_cast<float>(point.z);
  std::array<float, directions> sums{}, counts{};
  for (const DetailView& view : views) {
    const float value = view.at(x, y, z);
    if (std::isnan(value)) continue;
    const float place = view.turns(x, y) * directions, share = place - std::floor(place);
    const int first = static_cast<int>(place) % directions, second = (first + 1) % directions;
    sums[first] += (1 - share) * value;
    counts[first] += 1 - share;
    sums[second] += share * value;
    counts[second] += share;
  }
  std::array<float, 2> result{};
  for (int front = 0, back = directions / 2; back < directions; ++front, ++back) {
    const float weight = std::min({counts[front], counts[back], 1.0F});
    if (weight < 0.01F) continue;
    const float a = sums[front] / counts[front], b = sums[back] / counts[back];
    result = {result[0] + weight * a * b, result[1] + weight * (a * a + b * b) / 2};
  }
  return result;
}

}  // namespace

double Coherence::of_all() const {
  return std::reduce(shared.begin(), shared.end()) /
         (std::reduce(possible.begin(), possible.end()) + 1e-30);
}

Focus::Focus(const Job& job, const Survey& survey, int most_columns, const std::stop_token& stop)
    : geometry_{job.geometry.beam, job.geometry.columns, job.geometry.rows},
      leaning_(job.coverage.path == Path::laminography) {
  const std::vector<int> views = views_to_focus(job, survey);
  for (const int view : views) geometry_.views.push_back(job.geometry.views[view]);
  own_ = nearest_circular_scan(geometry_);
  lying_flat_ = leaning_ && std::abs(detector_normal(geometry_.beam, geometry_.views.front()).z) >
                                std::cos(radians(0.5));

  const int limit = std::max(1, geometry_.rows / 6);
  finest_factor_ = std::min(limit, (geometry_.columns + most_columns - 1) / most_columns);
  const Intensity intensity(job, survey);
  finest_.resize(views.size());
  parallel_for(std::ssize(views), [&](std::int64_t i) {
    throw_if_stopped(stop);
    finest_[i] =
        shrunk_by(intensity.line_integrals(read_image(*job.projections, views[i]), views[i]),
                  finest_factor_, 0.5);
  });
  shadow_ = column_sums(finest_);
  const int coarsest = std::clamp(geometry_.columns / coarsest_columns, finest_factor_, limit);
  take_details(finest_factor_ *
               static_cast<int>(std::bit_floor(static_cast<unsigned>(coarsest / finest_factor_))));

  const View& middle = geometry_.views[views.size() / 2];
  const double height = height_mm(geometry_.beam, middle),
               radius = 0.9 * job.coverage.field_radius_mm;
  const double scale =
      geometry_.beam == Beam::cone ? own_.source_to_axis_mm / own_.source_to_detector_mm : 1;
  const double seen = scale * geometry_.rows * own_.pixel_mm[1];
  const auto [bottom, top] =
      job.coverage.plate_mm.value_or(std::array{height - seen / 4, height + seen / 4});
  spacing_mm_ = std::max(1.5 * factor_ * scale * own_.pixel_mm[0], radius / 40);
  const auto across = static_cast<int>(radius / spacing_mm_);
  const int layers = std::clamp(static_cast<int>((top - bottom) / spacing_mm_), 1, 24);
  for (int layer = 0; layer < layers; ++layer) {
    for (int j = -across; j <= across; ++j) {
      for (int i = -across; i <= across; ++i) {
        if (std::hypot(i, j) <= across)
          points_.push_back(
              {i * spacing_mm_, j * spacing_mm_, std::lerp(bottom, top, (layer + 0.5) / layers)});
      }
    }
  }
}

void Focus::take_details(int factor) {
  factor_ = factor;
  details_.resize(finest_.size());
  parallel_for(std::ssize(finest_), [&](std::int64_t i) {
    Image& image = details_[i] = shrunk_by(finest_[i], factor / finest_factor_, 1);
    std::ranges::transform(image.pixels, smoothed(image, 2).pixels, image.pixels.begin(),
                           std::minus{});
  });
}

std::vector<Focus::Sums> Focus::sums_at(const FocusPose& pose) const {
  CircularScan wanted = own_;
  wanted.axis_offset_px += pose.offset_px;
  (leaning_ ? wanted.axis_lean_deg : wanted.tilt_deg) += pose.angle_deg;
  wanted.slant_deg += slant_change_deg(pose);
  wanted.helix_rise_mm *= pose.falling ? -pose.rise_factor : pose.rise_factor;
  for (double& angle : wanted.angles_deg) angle = pose.reversed ? -angle : angle;
  const Geometry trial = adjusted(geometry_, wanted);

  std::vector<DetailView> views;
  views.reserve(details_.size());
  for (std::size_t view = 0; view < details_.size(); ++view)
    views.emplace_back(trial, trial.views[view], details_[view], factor_);
  // Rays that lean more cross at smaller angles, and so share more points. A round object's edge is
  // its own mirror image, and would pass for a helix's axis.
  const float fair =
      leaning_
          ? static_cast<float>(std::cos(radians(wanted.axis_lean_deg)) /
                               std::cos(radians(own_.axis_lean_deg)))
          : balance_about(shadow_,
                          (geometry_.columns / 2.0 + wanted.axis_offset_px) / finest_factor_ - 0.5);
  std::vector<Sums> sums;
  sums.reserve(points_.size());
  for (const Vec3& point : points_) {
    const auto [shared, possible] =
        leaning_ ? of_all_views(views, point) : of_opposite_views(views, point);
    sums.push_back({fair * shared, possible});
  }
  return sums;
}

Coherence Focus::at(const FocusPose& pose) const {
  Coherence coherence;
  for (std::size_t at = 0; const auto [shared, possible] : sums_at(pose)) {
    // A point's eight parts stay together, since they share their errors.
    const std::size_t group = at++ / 8 % Coherence::groups;
    coherence.shared[group] += shared;
    coherence.possible[group] += possible;
  }
  return coherence;
}

bool Focus::refine(std::span<const FocusPose> poses) {
  if (factor_ == finest_factor_) return false;
  std::vector<float> shown(points_.size());
  for (const FocusPose& pose : poses) {
    std::ranges::transform(sums_at(pose), shown, shown.begin(), [](const Sums& sums, float most) {
      return std::max(most, sums.shared);
    });
  }
  std::vector<std::size_t> order(points_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t at) { return shown[at]; });
  order.resize(std::min(order.size(), refined_points));
  spacing_mm_ /= 2;
  std::vector<Vec3> parts;
  parts.reserve(8 * order.size());
  for (const std::size_t at : order) {
    for (const Vec3& corner : corners(
             centred_grid({2, 2, 2}, {spacing_mm_, spacing_mm_, spacing_mm_}), {.size = {2, 2, 2}}))
      parts.push_back(points_[at] + corner);
  }
  points_ = std::move(parts);
  take_details(factor_ / 2);
  return true;
}

}  // namespace feldspar
