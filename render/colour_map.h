#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "recon/volume/histogram.h"

namespace feldspar {

/// Each from 0 to 1.
struct Rgb {
  double red = 0, green = 0, blue = 0;

  bool operator==(const Rgb&) const = default;
};

Rgb mixed(const Rgb& from, const Rgb& to, double fraction);

enum class ColourMap { grey, inverted, hot, viridis, inferno, blue_red };

inline constexpr std::array colour_maps{ColourMap::grey,    ColourMap::inverted,
                                        ColourMap::hot,     ColourMap::viridis,
                                        ColourMap::inferno, ColourMap::blue_red};

std::string_view colour_map_name(ColourMap map);
Rgb colour_at(ColourMap map, double fraction);

/// Writes 0xAARRGGBB for each value. NaN becomes transparent.
void colourise(std::span<const float> values, ValueRange window, ColourMap map,
               std::span<std::uint32_t> pixels);

}  // namespace feldspar
