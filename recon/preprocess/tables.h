#pragma once

#include <vector>

#include "recon/preprocess/pixel_corrections.h"
#include "recon/preprocess/steps/bad_pixels.h"

namespace feldspar {

/// Owns what PixelCorrections points to. An empty table corrects nothing.
struct CorrectionTables {
  /// The job's source gives finished line integrals, as it does when it denoises.
  bool applied_by_source = false;
  /// The job's source makes these in the projections; flat and dark fields need the same.
  std::vector<PixelRepair> repairs;
  std::vector<ViewCorrection> views;
  std::vector<float> flat_change;
  std::vector<float> rings;
  std::vector<float> polynomial;
  float hardening = 0;

  PixelCorrections pointers() const {
    const auto or_null = [](const auto& table) { return table.empty() ? nullptr : table.data(); };
    return {.any = !views.empty() || !rings.empty() || !polynomial.empty() || hardening != 0,
            .views = or_null(views),
            .flat_change = or_null(flat_change),
            .rings = or_null(rings),
            .polynomial = or_null(polynomial),
            .terms = static_cast<int>(polynomial.size()),
            .hardening = hardening};
  }
};

}  // namespace feldspar
