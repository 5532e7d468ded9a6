#pragma once

// The loops that the steps run over every pixel of a scan, in the processor's widest vectors.

#include <array>
#include <span>

#include "recon/preprocess/pixel_math.h"

namespace feldspar {

/// measured_line_integral() of a whole row. Returns false if some are not usable; those are NaN.
bool measure_row(const IntensityModel& model, const float* stored, int row, float* integrals);

/// How much brighter than another pixel a zinger is.
struct Glare {
  float sign = 1, factor = 1, margin = 0;

  bool outshines(float value, float other) const {
    return sign * value > sign * other * factor + margin;
  }
};

/// The first pixel from `from` on that may outshine one of the two beside it, where `from`
/// is at least 1. Near the row's end, that is every pixel.
int next_glare(Glare glare, std::span<const float> row, int from);

/// `in_air` times the transmission, up to 1, that each line integral stands for.
void dimmed(float in_air, std::span<const float> integrals, float* out);

/// A bilateral filter. `lines` are the five neighbours of each value, the middle one itself;
/// `closeness` is 1 / reach².
void blend(const std::array<const float*, 5>& lines, const float* closeness, std::span<float> out);

}  // namespace feldspar
