#pragma once

// The loops that the steps run over every pixel of a scan, in the processor's widest vectors.

#include <array>
#include <cstdint>
#include <span>

#include "recon/preprocess/pixel_math.h"

namespace feldspar {

/// measured_line_integral() of a whole row. Returns false if some are not usable; those are NaN.
bool measure_row(const IntensityModel& model, const float* stored, int row, float* integrals);
bool measure_row(const IntensityModel& model, const std::uint16_t* stored, int row,
                 float* integrals);

void add_to(std::span<float> sums, const float* pixels, float weight = 1);
void add_to(std::span<float> sums, const std::uint16_t* pixels, float weight = 1);

/// How much brighter than another pixel a zinger is.
struct Glare {
  float sign = 1, factor = 1, margin = 0;

  bool outshines(float value, float other) const {
    return sign * value > sign * other * factor + margin;
  }
};

/// A row between the one above it and the one below.
template <typename Pixel>
struct ThreeRows {
  const Pixel *above, *own, *below;
  int columns;
};

/// The first pixel from `from` on that may outshine seven of its neighbours, where `from` is at
/// least 1. The row's last pixel always may.
int next_glare(Glare glare, const ThreeRows<float>& rows, int from);
int next_glare(Glare glare, const ThreeRows<std::uint16_t>& rows, int from);

/// `in_air` divided by the transmission, up to 1, that each line integral stands for.
void divide_by_transmission(float in_air, std::span<const float> integrals, float* out);

/// A bilateral filter. `lines` are the five neighbours of each value, the middle one itself.
/// One that differs from it by the reach or more does not count.
void blend(const std::array<const float*, 5>& lines, const float* squared_reach,
           std::span<float> out);

}  // namespace feldspar
