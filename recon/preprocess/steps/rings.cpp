#include "recon/preprocess/steps/rings.h"

#include <Eigen/LU>

#include "recon/base/error.h"
#include "recon/base/parallel.h"
#include "recon/base/statistics.h"
#include "recon/options/option_binding.h"
#include "recon/preprocess/projection_step.h"

namespace feldspar {
namespace {

// Roughness is the mean distance from a parabola, in line integrals.
constexpr double least_roughness = 3e-4;
constexpr double most_roughness = 0.04;
constexpr double tolerated_roughness = 1.7;  // Times that of the surroundings.
constexpr double outlier_roughness = 5;
constexpr int least_window = 9;

/// A parabola through a stretch of a row, from which outliers can be left out.
class Window {
 public:
  Window(std::span<const float> row, int first, int length)
      : values_(row.subspan(first, length)), first_(first) {
    for (int i = 0; i < length; ++i) count(i, 1);
    refit();
  }

  double roughness() const { return roughness_; }

  void drop_outliers(double limit, int most) {
    while (worst_error_ > limit && std::ssize(dropped_) < most) {
      count(worst_, -1);
      dropped_.push_back(worst_);
      refit();
    }
  }

  /// Outliers at an end may be the start of an edge rather than a ring.
  bool ends_fit() const {
    return std::ranges::none_of(dropped_, [&](int i) { return i < 2 || i >= length() - 2; });
  }

  /// Adds its view of each pixel's error, with most weight in the middle.
  void vote(std::span<double> errors, std::span<double> weights) const {
    for (int i = 0; i < length(); ++i) {
      const double weight = std::min(i + 1, length() - i);
      errors[first_ + i] += weight * error(i);
      weights[first_ + i] += weight;
    }
  }

 private:
  int length() const { return static_cast<int>(values_.size()); }
  /// Normal equations let a pixel be taken back, with a weight of -1.
  void count(int i, double weight) {
    const Eigen::Vector3d terms(1, i, i * i);
    normal_.noalias() += weight * terms * terms.transpose();
    right_ += weight * values_[i] * terms;
  }
  double error(int i) const { return values_[i] - (curve_[0] + i * (curve_[1] + i * curve_[2])); }

  void refit() {
    curve_ = normal_.inverse() * right_;
    double sum = 0;
    worst_error_ = 0;
    for (int i = 0; i < length(); ++i) {
      const double distance = std::abs(error(i));
      sum += distance;
      if (distance > worst_error_ && std::ranges::count(dropped_, i) == 0) {
        worst_error_ = distance;
        worst_ = i;
      }
    }
    for (const int i : dropped_) sum -= std::abs(error(i));
    roughness_ = sum / static_cast<double>(values_.size() - dropped_.size() - 2);
  }

  std::span<const float> values_;
  int first_;
  Eigen::Matrix3d normal_ = Eigen::Matrix3d::Zero();
  Eigen::Vector3d right_ = Eigen::Vector3d::Zero();
  Eigen::Vector3d curve_;
  std::vector<int> dropped_;
  double roughness_ = 0;
  double worst_error_ = 0;
  int worst_ = 0;
};

class RowErrors {
 public:
  RowErrors(std::span<const float> row, int length)
      : row_(row), length_(length), errors_(row.size()), weights_(row.size()) {
    const int last = columns() - length;
    std::vector<Window> windows;
    for (int first = 0; first < last + stride(); first += stride()) {
      windows.emplace_back(row, std::min(first, last), length);
    }
    measure_surroundings(windows);
    for (std::size_t i = 0; i < windows.size(); ++i) offer(windows[i], usual_[i], length);
    // Next to an edge, or where the object curves sharply, shorter parabolas may still fit.
    for (int shorter = length / 2; shorter >= least_window; shorter = shorter * 2 / 3)
      fill_gaps(shorter);
  }

  float at(int column) const {
    return weights_[column] > 0 ? static_cast<float>(errors_[column] / weights_[column]) : 0;
  }

 private:
  int columns() const { return static_cast<int>(row_.size()); }
  int stride() const { return length_ / 3; }

  /// Noise and gain errors vary over the detector, so each window is judged by those around it.
  void measure_surroundings(const std::vector<Window>& windows) {
    constexpr std::size_t around = 7;
    double grain = 0;
    for (std::size_t i = 0; i < windows.size(); ++i) {
      std::vector<double> near;
      near.reserve(2 * around + 1);
      for (std::size_t j = i - std::min(i, around); j < std::min(windows.size(), i + around + 1);
           ++j) {
        near.push_back(windows[j].roughness());
      }
      // It is taken over several windows, so one figure serves three.
      if (i % 3 == 0)
        grain = grain_around(static_cast<int>(std::min(i + 1, windows.size() - 1)) * stride());
      const double usual = std::min(quantile(std::move(near), 0.3), grain);
      usual_.push_back(std::clamp(usual, least_roughness, most_roughness));
    }
  }

  /// The roughness that errors from pixel to pixel account for. Third differences see these, and
  /// little of the object, so a row full of the object's detail does not pass for a rough detector.
  double grain_around(int first) const {
    const int lag = std::max(1, (length_ + 15) / 30);
    const int end = std::min(first + 2 * length_, columns() - 3 * lag);
    std::vector<float> differences;
    differences.reserve(3 * static_cast<std::size_t>(length_));
    for (int i = std::max(0, first - length_); i < end; i += lag) {
      differences.push_back(
          std::abs(row_[i] - 3 * row_[i + lag] + 3 * row_[i + 2 * lag] - row_[i + 3 * lag]));
    }
    constexpr double roughness_per_median = 0.3;
    return roughness_per_median * quantile(std::move(differences), 0.5);
  }

  void offer(Window& window, double usual, int length) {
    window.drop_outliers(outlier_roughness * usual, length / 5);
    if (window.ends_fit() && window.roughness() < tolerated_roughness * usual) {
      window.vote(errors_, weights_);
    }
  }

  void fill_gaps(int length) {
    const std::vector<double> before = weights_;
    for (int first = 0; first + length <= columns(); first += length / 4) {
      const auto covered = std::span(before).subspan(first, length);
      if (std::ranges::count(covered, 0.0) == 0) continue;
      Window window(row_, first, length);
      offer(window, usual_[std::min<std::size_t>(first / stride(), usual_.size() - 1)], length);
    }
  }

  std::span<const float> row_;
  int length_;
  std::vector<double> usual_;  ///< By window.
  std::vector<double> errors_, weights_;
};

/// Each pixel's own error, from the line integrals of the mean view.
///
/// Turning smears the object along the rows, so a pixel's error is its distance from a smooth curve
/// through its row. The curve is made of overlapping parabolas. One that fits much worse than its
/// neighbours spans a true edge, such as that of a centred cylinder, and is not used.
std::vector<float> ring_map(const Image& mean_integrals, double width_px,
                            const std::stop_token& stop) {
  const int columns = mean_integrals.columns;
  std::vector<float> map(mean_integrals.pixels.size());
  if (columns < least_window) return map;
  const int length = std::clamp(static_cast<int>(10 * width_px), least_window, columns);
  parallel_for(mean_integrals.rows, [&](std::int64_t row) {
    throw_if_stopped(stop);
    const RowErrors errors(std::span(mean_integrals.pixels).subspan(row * columns, columns),
                           length);
    for (int column = 0; column < columns; ++column)
      map[row * columns + column] = errors.at(column);
  });
  return map;
}

struct RingOptions {
  double width_px = 0;

  bool operator==(const RingOptions&) const = default;
};

void remove_rings(StepInput& input) {
  const auto& options = input.job.options.of<RingOptions>();
  if (!removes_rings(input.job.options)) return;
  input.tables.rings = input.measure(options, [&] {
    const int middle_view = static_cast<int>(input.job.kept_views.size() / 2);
    const Image stored = repaired(input.mean_view().steady, input.tables.repairs);
    return ring_map(input.intensity().line_integrals(stored, middle_view), options.width_px,
                    input.stop);
  });
  input.job.measured_images = mean_view_images;
}

}  // namespace

bool removes_rings(const Options& options) { return options.of<RingOptions>().width_px != 0; }

ProjectionStep ring_step() {
  return {.phase = ProjectionStep::Phase::pixel,
          .options = in_group(
              "corrections",
              {option(&RingOptions::width_px, "rings", "Rings",
                      "Removes ring artefacts up to this width. 3 suits most scans; 0 is off.",
                      {.unit = "px", .minimum = 0, .maximum = 20})}),
          .apply = remove_rings,
          .needs_all_views = true};
}

}  // namespace feldspar
