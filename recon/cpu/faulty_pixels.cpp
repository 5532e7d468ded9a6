// Highway compiles this file once for each instruction set, and picks one at run time.

#include "recon/cpu/faulty_pixels.h"

#include <cmath>

#include "recon/preprocess/pixel_math.h"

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

/// The least value and the sum of squares, which is not finite if any pixel is unusable.
template <typename Pixel>
HWY_INLINE PixelGlance glance(std::span<const Pixel> pixels) {
  constexpr hn::ScalableTag<Pixel> tag;
  using Vector = hn::Vec<decltype(tag)>;
  Vector least = hn::Set(tag, 1);
  Vector squares = hn::Zero(tag);
  const auto fold = [&](Vector a, Vector b, Vector c, Vector d) HWY_ATTR {
    least = hn::Min(least, hn::Min(hn::Min(a, b), hn::Min(c, d)));
    if constexpr (std::is_floating_point_v<Pixel>) {
      squares =
          hn::Add(squares, hn::MulAdd(a, a, hn::MulAdd(b, b, hn::MulAdd(c, c, hn::Mul(d, d)))));
    }
  };
  const std::size_t lanes = hn::Lanes(tag);
  const Pixel* at = pixels.data();
  for (; at + 4 * lanes <= pixels.data() + pixels.size(); at += 4 * lanes) {
    fold(hn::LoadU(tag, at), hn::LoadU(tag, at + lanes), hn::LoadU(tag, at + 2 * lanes),
         hn::LoadU(tag, at + 3 * lanes));
  }
  for_each_vector(tag, pixels.subspan(at - pixels.data()),
                  [&](Vector rest) HWY_ATTR { fold(rest, rest, rest, rest); });
  return {std::isfinite(hn::ReduceSum(tag, squares)), hn::ReduceMin(tag, least) > 0};
}

PixelGlance glance_floats(std::span<const float> pixels) { return glance(pixels); }
PixelGlance glance_counts(std::span<const std::uint16_t> pixels) { return glance(pixels); }

FaultyPixels faulty_floats(std::span<const float> pixels) {
  constexpr hn::ScalableTag<float> tag;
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
HWY_EXPORT(glance_floats);
HWY_EXPORT(glance_counts);

PixelGlance glance_at(std::span<const float> pixels) {
  return HWY_DYNAMIC_DISPATCH(glance_floats)(pixels);
}

PixelGlance glance_at(std::span<const std::uint16_t> pixels) {
  return HWY_DYNAMIC_DISPATCH(glance_counts)(pixels);
}

FaultyPixels count_faulty(std::span<const float> pixels) {
  return HWY_DYNAMIC_DISPATCH(faulty_floats)(pixels);
}

FaultyPixels count_faulty(std::span<const std::uint16_t> pixels) {
  return HWY_DYNAMIC_DISPATCH(faulty_counts)(pixels);
}

}  // namespace feldspar
#endif
