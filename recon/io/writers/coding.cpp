#include "recon/io/writers/coding.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <limits>

namespace feldspar {
namespace {

template <typename Sample>
void encode_as(std::span<const float> attenuation, double gain, double offset, std::byte* out) {
  constexpr double lowest = std::numeric_limits<Sample>::lowest();
  constexpr double highest = std::numeric_limits<Sample>::max();
  for (const float value : attenuation) {
    double exact = gain * value + offset;
    if constexpr (std::is_integral_v<Sample>) {
      // In this order, what is not a number becomes the lowest sample.
      const double steps = std::min(std::max(0.0, exact - lowest), highest - lowest);
      exact = static_cast<int>(steps + 0.5) + lowest;  // NOLINT(bugprone-incorrect-roundings)
    }
    const auto sample = static_cast<Sample>(exact);
    std::memcpy(out, &sample, sizeof sample);
    out += sizeof sample;
  }
}

}  // namespace

std::size_t Coding::sample_bytes() const {
  return type == SampleType::float32 ? 4 : type == SampleType::uint8 ? 1 : 2;
}

double Coding::value_of(double attenuation) const {
  return water_attenuation ? 1000 * (attenuation / *water_attenuation - 1) : attenuation;
}

std::array<double, 2> Coding::sample_range() const {
  if (type == SampleType::int16) return {-32768, 32767};
  return {0, type == SampleType::uint8 ? 255.0 : 65535.0};
}

std::span<const std::byte> Coding::encode(std::span<const float> attenuation,
                                          std::vector<std::byte>& scratch) const {
  if (type == SampleType::float32 && !water_attenuation) return std::as_bytes(attenuation);
  const double gain = (value_of(1) - value_of(0)) / slope;
  const double offset = (value_of(0) - intercept) / slope;
  // In the order of SampleType.
  constexpr std::array encoders{encode_as<float>, encode_as<std::uint8_t>, encode_as<std::uint16_t>,
                                encode_as<std::int16_t>};
  scratch.resize(attenuation.size() * sample_bytes());
  encoders[static_cast<int>(type)](attenuation, gain, offset, scratch.data());
  return scratch;
}

std::vector<std::pair<std::string_view, std::string>> Coding::fields() const {
  std::vector<std::pair<std::string_view, std::string>> result{{"value_unit", std::string(unit())}};
  if (type != SampleType::float32) {
    result.emplace_back("rescale_slope", fmt::format("{}", slope));
    result.emplace_back("rescale_intercept", fmt::format("{}", intercept));
  }
  if (water_attenuation) {
    result.emplace_back("water_attenuation", fmt::format("{}", *water_attenuation));
  }
  return result;
}

std::optional<Coding> fixed_coding(SampleType type, const OutputOptions& options) {
  if (options.water_ball_mm) return std::nullopt;
  Coding coding{.type = type,
                .water_attenuation = options.water_attenuation,
                .given_hounsfield = options.given_hounsfield,
                .given_no_unit = options.given_no_unit};
  if (type == SampleType::float32) return coding;
  if (options.range) {
    const auto [lowest, highest] = coding.sample_range();
    coding.slope = ((*options.range)[1] - (*options.range)[0]) / (highest - lowest);
    coding.intercept = (*options.range)[0] - coding.slope * lowest;
    return coding;
  }
  if (!coding.hounsfield() || type == SampleType::uint8) return std::nullopt;
  coding.intercept = type == SampleType::uint16 ? -1024 : 0;
  return coding;
}

std::optional<std::array<double, 2>> range_around(const Extremes& sample) {
  const double width = sample.highest() - sample.lowest();
  if (width <= 0) return std::nullopt;
  // Denser matter elsewhere reaches further up than its streaks reach down.
  return std::array{sample.lowest() - width, sample.highest() + 2 * width};
}

}  // namespace feldspar
