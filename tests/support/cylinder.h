#pragma once

#include <functional>
#include <memory>

#include "recon/geometry/geometry.h"
#include "recon/volume/volume.h"

namespace feldspar {

/// A cylinder along the rotation axis whose every figure of quality is known.
struct TestCylinder {
  static constexpr double value = 0.02, voxel_mm = 0.1;

  std::int64_t side = 256;
  std::int64_t slices = 1;
  Frame frame = Frame::axis_z;
  Vec3 centre{0.33, -0.21, 0};  ///< In the scanner frame.
  double radius_mm = 10;
  double blur_mm = 0.12;  ///< A Gaussian's sigma.
  double noise = 0;
  unsigned seed = 1;
  /// Multiplies the value at a point of the scanner frame.
  std::function<double(Vec3)> fault = [](Vec3) { return 1; };

  /// Where the Gaussian's MTF falls to `level`.
  double frequency_at(double level) const {
    return std::sqrt(-std::log(level) / 2) / (pi * blur_mm);
  }
  std::shared_ptr<Volume> volume() const;
};

}  // namespace feldspar
