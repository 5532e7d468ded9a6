#pragma once

#include <Eigen/Core>

#include "recon/mend/bench.h"

namespace feldspar {

/// A pose along a view's rows, its columns and its beam: three shifts in mm, then three turns in
/// radians. The first two show plainly, and the others faintly.
using OwnPose = Eigen::Matrix<double, pose_numbers, 1>;

struct ViewAxes {
  std::array<Vec3, 3> along;
  DetectorPoint pivot;
  std::array<double, 2> mm_per_px{};
  double per_depth = 0;  ///< 1 / the pivot's distance from the source.

  ViewAxes(const Geometry& geometry, const View& view);
  Eigen::Matrix3d basis() const;
  /// What makes a shift across the beam a turn about the source, which moves the image whole.
  Eigen::Vector3d turn_about_source(const OwnPose& pose) const;
};

/// Some rows of a view, without the smooth errors of truncation, drift and the cone, and without
/// the finest noise.
struct ViewBand {
  RowRange rows;
  double blur_px = 0;  ///< The sigma of what is taken off.
  Image image;

  ViewBand() = default;
  ViewBand(const Image& whole, RowRange kept, double sigma_px);
  /// The same band of another image.
  Image like(const Image& whole) const;
};

/// The normal equations for the change of pose that brings a volume's projection onto a view.
class Registration {
 public:
  Registration() = default;
  /// `moment` is the projection of the volume times its depth, for the turns out of the image. It
  /// may be empty. If `wary`, pixels count less the worse they fit.
  Registration(const ViewAxes& axes, const ViewBand& measured, const Image& computed,
               const Image& moment, bool wary);

  /// The sum over the pixels of the RMS difference around each.
  double misfit() const { return misfit_; }
  Eigen::Vector2d shift_given(const Eigen::Vector3d& turned) const;
  /// The equations of the turn that are left once the shift is fitted: the matrix, and the right
  /// side.
  Eigen::Matrix<double, 3, 4> turn_equations() const;

 private:
  Eigen::Matrix2d shift_inverse() const;

  Eigen::Matrix<double, pose_numbers, pose_numbers> normal_ = decltype(normal_)::Zero();
  OwnPose right_ = OwnPose::Zero();
  double misfit_ = 0;
};

}  // namespace feldspar
