#pragma once

#include "recon/methods/iterative/problem.h"
#include "recon/preprocess/intensity.h"

namespace feldspar {

/// Where the pixels that are wanted lie among those of the job's detector.
struct Resampling {
  Raster across, down;

  /// The job's own pixels.
  static Resampling none(const Geometry& geometry) {
    return {{.count = geometry.columns}, {.count = geometry.rows}};
  }
};

/// Reads `rows` of a view's resampled line integrals. Above and below the detector the object is
/// taken to go on unchanged, and beside it to be round.
void read_resampled(const Job& job, const Intensity& intensity, const Resampling& resampling,
                    int view, RowRange rows, std::span<float> out);

}  // namespace feldspar
