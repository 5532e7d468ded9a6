#pragma once

#include <span>
#include <string>
#include <vector>

#include "recon/io/writers/output_options.h"
#include "recon/volume/extremes.h"

namespace feldspar {

/// How attenuation becomes stored samples. A reader gets value = slope * sample + intercept.
struct Coding {
  SampleType type = SampleType::float32;
  double slope = 1;
  double intercept = 0;
  /// In 1/mm. If it is given, values are Hounsfield units.
  std::optional<double> water_attenuation;
  bool given_hounsfield = false;
  bool given_no_unit = false;

  bool hounsfield() const { return water_attenuation || given_hounsfield; }
  std::string_view unit() const { return hounsfield() ? "HU" : given_no_unit ? "" : "1/mm"; }
  std::size_t sample_bytes() const;
  double value_of(double attenuation) const;
  /// The lowest and highest sample of an integer type.
  std::array<double, 2> sample_range() const;

  /// The samples of `attenuation`, which lie in `scratch` unless they are the floats themselves.
  std::span<const std::byte> encode(std::span<const float> attenuation,
                                    std::vector<std::byte>& scratch) const;
  /// What a header records, as pairs of key and text.
  std::vector<std::pair<std::string_view, std::string>> fields() const;
};

/// Empty if the coding depends on the volume, which must then be seen whole first.
std::optional<Coding> fixed_coding(SampleType type, const OutputOptions& options);

/// A range that is likely to hold the volume from which `sample` comes, and is at most four times
/// as wide as that volume's own. Empty if the sample has no two values.
std::optional<std::array<double, 2>> range_around(const Extremes& sample);

}  // namespace feldspar
