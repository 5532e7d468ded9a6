#pragma once

#include "recon/geometry/circular.h"
#include "recon/preprocess/survey.h"

namespace feldspar {

// A helix measures few rays twice, and laminography none. But only with the right geometry do all
// views of a detail meet in one place.

/// A trial geometry, as changes to the job's own.
struct FocusPose {
  double offset_px = 0;
  double angle_deg = 0;  ///< A helix's tilt, or laminography's lean.
  bool reversed = false;
  bool falling = false;  ///< The helix rises the other way.
  double rise_factor = 1;
};

/// How far views agree at some points: from 0 for unrelated ones to 1 for equal ones.
struct Coherence {
  static constexpr int groups = 4;
  std::array<double, groups> shared{}, possible{};

  double of_group(int group) const { return shared[group] / (possible[group] + 1e-30); }
  double of_all() const;
};

/// The fine details of some views, and the points at which they are compared.
class Focus {
 public:
  /// Details are first those of images 48 pixels wide, and at last of up to `most_columns`.
  Focus(const Job& job, const Survey& survey, int most_columns, const std::stop_token& stop);

  Coherence at(const FocusPose& pose) const;
  /// Goes on to details half as large, around the points that show most with any of these poses, so
  /// that the choice of points favours none of them. False if there are no finer details.
  bool refine(std::span<const FocusPose> poses);

  /// A detector that is square to the axis stays so, whatever the lean.
  double slant_change_deg(const FocusPose& pose) const {
    return lying_flat_ ? -std::copysign(1.0, own_.slant_deg * own_.axis_lean_deg) * pose.angle_deg
                       : 0;
  }
  /// The job's pixels in one of those that are compared.
  int factor() const { return factor_; }
  int columns() const { return details_.front().columns; }

 private:
  /// One point's part of a Coherence.
  struct Sums {
    float shared = 0, possible = 0;
  };

  void take_details(int factor);
  std::vector<Sums> sums_at(const FocusPose& pose) const;

  Geometry geometry_;
  CircularScan own_;
  bool leaning_;
  bool lying_flat_ = false;
  int finest_factor_ = 1, factor_ = 1;
  std::vector<Image> finest_, details_;
  std::vector<double> shadow_;  ///< The sum of `finest_`, by column.
  std::vector<Vec3> points_;
  double spacing_mm_ = 0;
};

}  // namespace feldspar
