#pragma once

#include <optional>
#include <vector>

#include "recon/geometry/geometry.h"

namespace feldspar {

/// The views that hold opposite rays, thinned out to a number that is quick to read, in order of
/// angle. Angles are in radians.
class Orbit {
 public:
  /// A place between two of views(); the share is a little outside 0 to 1 past the arc's ends.
  struct Between {
    int first = 0, second = 0;
    float second_share = 0;
  };

  Orbit(const Geometry& geometry, double half_fan);

  const std::vector<int>& views() const { return views_; }
  double angle(int place) const { return angles_[place]; }
  /// Empty where nothing was measured.
  std::optional<Between> find(double angle) const;
  /// Up to `most` directions in which some rays were measured from both ends.
  std::vector<double> directions(int most) const;

 private:
  std::vector<int> views_;
  std::vector<double> angles_;  ///< Rising.
  double half_fan_;
  double step_ = 0;
  double widest_step_ = 0;
  double overhang_ = 0;  ///< How far past an open arc's ends the views are extrapolated.
  bool closed_ = false;
};

}  // namespace feldspar
