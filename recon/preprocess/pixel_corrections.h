#pragma once

// The corrections that need only a pixel's own line integral, for the CPU and for CUDA.

#include <cmath>
#include <cstddef>

#include "recon/base/host_device.h"

namespace feldspar {

struct ViewCorrection {
  float drift = 0;       ///< The line integral that air shows.
  float late_share = 0;  ///< How far the flat field has come from the early one to the late.
  float scatter = 0;     ///< As a share of the open beam.
};

/// Any table may be null. The maps cover the whole detector.
struct PixelCorrections {
  bool any = false;
  const ViewCorrection* views = nullptr;
  /// ln(late flat / early flat); only with `views`.
  const float* flat_change = nullptr;
  const float* rings = nullptr;
  /// From the constant term up.
  const float* polynomial = nullptr;
  int terms = 0;
  float hardening = 0;
};

/// Air stays at 0. A pixel keeps a tenth of its signal, so that too high an estimate does no harm.
FELDSPAR_HOST_DEVICE float without_scatter(float integral, float scatter) {
  const float scattered = fminf(scatter * expf(integral), 0.9F);
  return integral - logf((1 - scattered) / (1 - scatter));
}

FELDSPAR_HOST_DEVICE float corrected(const PixelCorrections& c, float integral, int view,
                                     std::size_t pixel) {
  if (c.rings != nullptr) integral -= c.rings[pixel];
  if (c.views != nullptr) {
    const ViewCorrection own = c.views[view];
    if (c.flat_change != nullptr) integral += own.late_share * c.flat_change[pixel];
    integral -= own.drift;
    if (own.scatter > 0) integral = without_scatter(integral, own.scatter);
  }
  if (c.terms > 0) {
    float sum = c.polynomial[c.terms - 1];
    for (int term = c.terms - 2; term >= 0; --term) sum = sum * integral + c.polynomial[term];
    integral = sum;
  }
  return integral + c.hardening * integral * integral;
}

}  // namespace feldspar
