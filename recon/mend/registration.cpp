#include "recon/mend/registration.h"

#include <Eigen/Dense>
#include <numeric>

namespace feldspar {
namespace {

// A projection has a gain of its own, and is blurrier than its view along rows and columns. Left
// out of the fit, that blur would pass for a shift wherever only one side of the object is seen.
constexpr int nuisances = 3, terms = pose_numbers + nuisances;
constexpr std::array shift{0, 1};
constexpr std::array turn{3, 4, 5};

Image local_squares(Image one, const Image& other) {
  std::ranges::transform(one.pixels, other.pixels, one.pixels.begin(),
                         [](float a, float b) { return (a - b) * (a - b); });
  return smoothed(one, 2);
}

}  // namespace

ViewAxes::ViewAxes(const Geometry& geometry, const View& view)
    : along{normalised(view.column_step), normalised(view.row_step),
            -detector_normal(geometry.beam, view)},
      pivot(shadow_of(geometry, view, pivot_of(geometry.beam, view))),
      mm_per_px{pivot.depth * length(view.column_step), pivot.depth * length(view.row_step)},
      per_depth(geometry.beam == Beam::cone
                    ? 1 / length(view.source - pivot_of(geometry.beam, view))
                    : 0) {}

Eigen::Matrix3d ViewAxes::basis() const {
  Eigen::Matrix3d columns;
  for (int axis = 0; axis < 3; ++axis)
    columns.col(axis) << along[axis].x, along[axis].y, along[axis].z;
  return columns;
}

Eigen::Vector3d ViewAxes::turn_about_source(const OwnPose& pose) const {
  const Eigen::Matrix3d axes = basis();
  return per_depth * axes.transpose() * axes.col(2).cross(axes.leftCols<2>() * pose.head<2>());
}

ViewBand::ViewBand(const Image& whole, RowRange kept, double sigma_px)
    : rows(kept), blur_px(sigma_px), image(like(whole)) {}

Image ViewBand::like(const Image& whole) const {
  const auto first = whole.pixels.begin() + std::ptrdiff_t{rows.first} * whole.columns;
  const Image part{
      whole.columns, rows.count, {first, first + std::ptrdiff_t{rows.count} * whole.columns}};
  Image band = smoothed(part, 1);
  std::ranges::transform(band.pixels, smoothed(part, blur_px).pixels, band.pixels.begin(),
                         std::minus{});
  return band;
}

Registration::Registration(const ViewAxes& axes, const ViewBand& measured, const Image& computed,
                           const Image& moment, bool wary) {
  std::array<std::array<double, 6>, 3> turns{};
  for (int axis = 0; axis < 3; ++axis) {
    const auto moves = [&](int from, int to) {
      return dot(cross(axes.along[axis], axes.along[from]), axes.along[to]);
    };
    turns[axis] = {moves(1, 0), moves(2, 0), moves(0, 1), moves(2, 1), moves(0, 2), moves(1, 2)};
  }
  const Image& image = measured.image;
  Eigen::Matrix<double, terms + 1, terms + 1> sums = decltype(sums)::Zero();
  const int side = 2 + image.columns / 25, end = image.rows >= 16 ? 2 + image.rows / 16 : 0;

  const Image unexplained = local_squares(image, computed);
  const double usual = std::reduce(unexplained.pixels.begin(), unexplained.pixels.end(), 1e-20) /
                       static_cast<double>(unexplained.pixels.size());
  Eigen::Matrix<double, Eigen::Dynamic, terms + 1> changes(std::max(0, image.columns - 2 * side),
                                                           terms + 1);
  for (int row = end; row < image.rows - end; ++row) {
    const int above = std::max(row - 1, 0), below = std::min(row + 1, image.rows - 1);
    for (int column = side; column < image.columns - side; ++column) {
      const auto slopes = [&](const Image& of) {
        return of.empty() ? std::array<double, 2>{}
                          : std::array{(of.at(column + 1, row) - of.at(column - 1, row)) /
                                           (2 * axes.mm_per_px[0]),
                                       (of.at(column, below) - of.at(column, above)) /
                                           (2 * axes.mm_per_px[1])};
      };
      const auto [across, down] = slopes(computed);
      const auto [deep_across, deep_down] = slopes(moment);
      const double a = (column - axes.pivot.column) * axes.mm_per_px[0],
                   b = (measured.rows.first + row - axes.pivot.row) * axes.mm_per_px[1];
      const double deeper = axes.per_depth * (a * across + b * down);
      const auto turned = [&](const std::array<double, 6>& t) {
        return (t[4] * a + t[5] * b) * deeper -
               (t[0] * b * across + t[1] * deep_across + t[2] * a * down + t[3] * deep_down);
      };
      const double here = computed.at(column, row);
      changes.row(column - side) << -across, -down, deeper, turned(turns[0]), turned(turns[1]),
          turned(turns[2]), here,
          computed.at(column - 1, row) + computed.at(column + 1, row) - 2 * here,
          computed.at(column, above) + computed.at(column, below) - 2 * here,
          image.at(column, row) - here;
      if (wary) changes.row(column - side) /= std::sqrt(1 + unexplained.at(column, row) / usual);
      misfit_ += std::sqrt(unexplained.at(column, row));
    }
    sums.noalias() += changes.transpose().lazyProduct(changes);
  }
  for (int term = pose_numbers; term < terms; ++term) {
    if (sums(term, term) > 1e-20)
      sums -= (sums.col(term) * sums.row(term) / (1.0001 * sums(term, term))).eval();
  }
  normal_ = sums.topLeftCorner<pose_numbers, pose_numbers>();
  right_ = sums.col(terms).head<pose_numbers>();
}

Eigen::Matrix2d Registration::shift_inverse() const {
  Eigen::Matrix2d damped = normal_(shift, shift);
  damped.diagonal().array() += 1e-3 * damped.trace() + 1e-20;
  return damped.inverse();
}

Eigen::Vector2d Registration::shift_given(const Eigen::Vector3d& turned) const {
  return shift_inverse() * (right_(shift) - normal_(shift, turn) * turned);
}

Eigen::Matrix<double, 3, 4> Registration::turn_equations() const {
  const Eigen::Matrix<double, 3, 2> taken = normal_(turn, shift) * shift_inverse();
  Eigen::Matrix<double, 3, 4> left;
  left << normal_(turn, turn) - taken * normal_(shift, turn), right_(turn) - taken * right_(shift);
  return left;
}

}  // namespace feldspar
