#include "recon/io/writers/clipping.h"

#include <fmt/format.h>

#include <algorithm>

#include "recon/base/os/file.h"

namespace feldspar {

void Clipping::count(const Coding& coding, std::span<const float> attenuation) {
  if (coding.type == SampleType::float32) return;
  const auto attenuation_of = [&](double sample) {
    const double value = coding.slope * sample + coding.intercept;
    return static_cast<float>((value - coding.value_of(0)) /
                              (coding.value_of(1) - coding.value_of(0)));
  };
  // What rounds to the last sample is not clipped.
  const auto [low, high] = std::minmax({attenuation_of(coding.sample_range()[0] - 0.5),
                                        attenuation_of(coding.sample_range()[1] + 0.5)});
  std::int64_t below = 0, above = 0;
  float lowest = HUGE_VALF, highest = -HUGE_VALF;
  for (const float value : attenuation) {
    if (value < low) {
      ++below;
      lowest = std::min(lowest, value);
    } else if (value > high) {
      ++above;
      highest = std::max(highest, value);
    }
  }
  const std::scoped_lock lock(mutex_);
  coding_ = coding;
  below_ += below;
  above_ += above;
  lowest_ = std::min(lowest_, lowest);
  highest_ = std::max(highest_, highest);
}

Notes Clipping::notes(const std::filesystem::path& file) const {
  if (below_ + above_ == 0) return {};
  const auto [first, last] = coding_.sample_range();
  std::string text =
      fmt::format("{} holds values from {:.4g} to {:.4g} {}, so it clips",
                  path_text(file.filename()), coding_.slope * first + coding_.intercept,
                  coding_.slope * last + coding_.intercept, coding_.unit());
  const auto add = [&](std::int64_t count, const char* way, float extreme) {
    text += fmt::format(" {} {} {} to {:.4g}", count,
                        count == 1 ? "voxel that reaches" : "voxels that reach", way,
                        coding_.value_of(extreme));
  };
  if (above_ > 0) add(above_, "up", highest_);
  if (above_ > 0 && below_ > 0) text += " and";
  if (below_ > 0) add(below_, "down", lowest_);
  return {
      {Severity::warning, "clipped", text + ". A wider range, or 32-bit floats, would keep them."}};
}

}  // namespace feldspar
