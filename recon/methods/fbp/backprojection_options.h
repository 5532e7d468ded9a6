#pragma once

#include "recon/options/option_spec.h"

namespace feldspar {

enum class VoxelSampling { point, footprint };
enum class Precision { exact, fast };

struct BackprojectionOptions {
  VoxelSampling sampling = VoxelSampling::point;
  Precision precision = Precision::exact;

  bool operator==(const BackprojectionOptions&) const = default;
};

OptionSpecs backprojection_options();

}  // namespace feldspar
