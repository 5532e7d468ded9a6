#pragma once

#include <array>
#include <cstddef>

namespace feldspar {

/// A linear fit of a few well-scaled unknowns, by the normal equations.
template <std::size_t Unknowns>
class LeastSquares {
 public:
  using Vector = std::array<double, Unknowns>;

  /// Asks that terms · unknowns = value. A weight of -1 takes an equation back.
  void add(const Vector& terms, double value, double weight = 1) {
    for (std::size_t i = 0; i < Unknowns; ++i) {
      for (std::size_t j = 0; j < Unknowns; ++j) matrix_[i][j] += weight * terms[i] * terms[j];
      right_[i] += weight * terms[i] * value;
    }
  }

  /// Not finite if the equations leave an unknown free.
  Vector solve() const {
    auto matrix = matrix_;
    Vector result = right_;
    for (std::size_t pivot = 0; pivot < Unknowns; ++pivot) {
      for (std::size_t row = 0; row < Unknowns; ++row) {
        if (row == pivot) continue;
        const double factor = matrix[row][pivot] / matrix[pivot][pivot];
        for (std::size_t j = pivot; j < Unknowns; ++j) matrix[row][j] -= factor * matrix[pivot][j];
        result[row] -= factor * result[pivot];
      }
    }
    for (std::size_t i = 0; i < Unknowns; ++i) result[i] /= matrix[i][i];
    return result;
  }

 private:
  std::array<Vector, Unknowns> matrix_{};
  Vector right_{};
};

}  // namespace feldspar
