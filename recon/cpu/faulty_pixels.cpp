// Highway compiles this file once for each instruction set, and picks one at run time.

#include "recon/cpu/faulty_pixels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "recon/cpu/faulty_pixels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace feldspar::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Calls `visit` with each vector of pixels; the last is filled up with ones.
template <typename Tag, typename Visit>
HWY_INLINE void for_each_vector(Tag tag, std::span<const hn::TFromD<Tag>> pixels, Visit visit) {
  std::size_t at = 0;
  for (; at + hn::Lanes(tag) <= pixels.size(); at += hn::Lanes(tag)) {
    visit(hn::LoadU(tag, pixels.data() + at));
  }
  visit(hn::LoadNOr(hn::Set(tag, 1), tag, pixels.data() + at, pixels.size() - at));
}

FaultyPixels faulty_floats(std::span<const float> pixels) {
  constexpr hn::ScalableTag<float> tag;
  constexpr float usable_below = 1e20F;
  FaultyPixels faulty;
  for_each_vector(tag, pixels, [&](auto values) HWY_ATTR {
    const auto usable = hn::Lt(hn::Abs(values), hn::Set(tag, usable_below));
    faulty.not_finite += hn::Lanes(tag) - hn::CountTrue(tag, usable);
    faulty.not_positive += hn::CountTrue(tag, hn::And(usable, hn::Le(values, hn::Zero(tag))));
  });
  return faulty;
}

FaultyPixels faulty_counts(std::span<const std::uint16_t> pixels) {
  constexpr hn::ScalableTag<std::uint16_t> tag;
  FaultyPixels faulty;
  for_each_vector(tag, pixels, [&](auto values) HWY_ATTR {
    faulty.not_positive += hn::CountTrue(tag, hn::Eq(values, hn::Zero(tag)));
  });
  return faulty;
}

}  // namespace feldspar::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace feldspar {

HWY_EXPORT(faulty_floats);
HWY_EXPORT(faulty_counts);

FaultyPixels count_faulty(std::span<const float> pixels) {
  return HWY_DYNAMIC_DISPATCH(faulty_floats)(pixels);
}

FaultyPixels count_faulty(std::span<const std::uint16_t> pixels) {
  return HWY_DYNAMIC_DISPATCH(faulty_counts)(pixels);
}

}  // namespace feldspar
#endif
