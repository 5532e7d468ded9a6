// Highway compiles this file once for each instruction set, and picks one at run time.

#include "recon/preprocess/row_kernels.h"

#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "recon/preprocess/row_kernels.cpp"
#include <hwy/foreach_target.h>
// These must follow it.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include "recon/base/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace feldspar::HWY_NAMESPACE {

HWY_INLINE Vector load_pixels(const float* pixels) { return hn::LoadU(floats, pixels); }

HWY_INLINE Vector load_pixels(const std::uint16_t* pixels) {
  const hn::Rebind<std::uint16_t, Floats> counts;
  return hn::ConvertTo(floats, hn::PromoteTo(integers, hn::LoadU(counts, pixels)));
}

/// Fewer than a vector holds; the other lanes are 1.
HWY_INLINE Vector load_pixels(const float* pixels, std::size_t count) {
  return hn::LoadNOr(hn::Set(floats, 1), floats, pixels, count);
}

HWY_INLINE Vector load_pixels(const std::uint16_t* pixels, std::size_t count) {
  const hn::Rebind<std::uint16_t, Floats> counts;
  return hn::ConvertTo(
      floats, hn::PromoteTo(integers, hn::LoadNOr(hn::Set(counts, 1), counts, pixels, count)));
}

/// Fills `out` with compute(load), where load(line) gives the values of `line` at the same places.
template <typename Compute>
HWY_INLINE void fill(std::span<float> out, const Compute& compute) {
  const std::size_t lanes = hn::Lanes(floats);
  std::size_t at = 0;
  for (; at + lanes <= out.size(); at += lanes) {
    hn::StoreU(compute([at](const auto* line) HWY_ATTR { return load_pixels(line + at); }), floats,
               out.data() + at);
  }
  const std::size_t rest = out.size() - at;
  if (rest == 0) return;
  hn::StoreN(compute([=](const auto* line) HWY_ATTR { return load_pixels(line + at, rest); }),
             floats, out.data() + at, rest);
}

template <typename Pixel>
bool measure(const IntensityModel& shared, const Pixel* stored, int row, float* integrals) {
  const IntensityModel model = shared;  // A copy that the stores cannot alias.
  const std::size_t first = static_cast<std::size_t>(row) * model.columns;
  auto faulty = hn::MaskFalse(floats);
  fill({integrals, static_cast<std::size_t>(model.columns)}, [&](const auto& load) HWY_ATTR {
    Vector value = load(stored);
    auto usable = hn::Lt(hn::Abs(value), hn::Set(floats, usable_below));
    if (model.take_logarithm) {
      if (model.dark != nullptr) value = hn::Sub(value, load(model.dark + first));
      const Vector least = hn::Set(floats, model.least_signal);
      value = hn::Mul(
          hn::IfThenElse(hn::Lt(value, least), least, value),
          model.gain != nullptr ? load(model.gain + first) : hn::Set(floats, model.uniform_gain));
      usable = hn::And(hn::Gt(value, hn::Zero(floats)), hn::IsFinite(value));
      value = hn::Neg(hn::Log(floats, value));
    }
    faulty = hn::Or(faulty, hn::Not(usable));
    return hn::IfThenElse(usable, value, hn::NaN(floats));
  });
  return hn::AllFalse(floats, faulty);
}

template <typename Pixel>
void add_pixels(std::span<float> sums, const Pixel* pixels, float weight) {
  fill(sums, [=](const auto& load) HWY_ATTR {
    return hn::MulAdd(load(pixels), hn::Set(floats, weight), load(sums.data()));
  });
}

template <typename Pixel>
int find_glare(Glare glare, const ThreeRows<Pixel>& rows, int from) {
  const auto lanes = static_cast<int>(hn::Lanes(floats));
  const Vector factor = hn::Set(floats, glare.sign * glare.factor);
  const Vector margin = hn::Set(floats, glare.margin);
  const int last = rows.columns - 1;
  if (last <= lanes || from >= last) return from;
  for (; from < last; from += lanes) {
    // The row's last vector overlaps the one before it.
    const int at = std::min(from, last - lanes);
    const Vector value = hn::Mul(hn::Set(floats, glare.sign), load_pixels(rows.own + at));
    const auto outshines = [&](const Pixel* line) HWY_ATTR {
      return hn::Gt(value, hn::MulAdd(load_pixels(line + at), factor, margin));
    };
    auto suspects = hn::Or(outshines(rows.own - 1), outshines(rows.own + 1));
    if (HWY_LIKELY(hn::AllFalse(floats, suspects))) continue;
    // Of any two neighbours, a zinger outshines at least one.
    for (int step = -1; step <= 1; ++step)
      suspects =
          hn::And(suspects, hn::Or(outshines(rows.above + step), outshines(rows.below - step)));
    const auto lane =
        hn::FindFirstTrue(floats, hn::AndNot(hn::FirstN(floats, from - at), suspects));
    if (lane >= 0) return at + static_cast<int>(lane);
  }
  return last;
}

/// Within 2e-7 for powers from 0 to 100, in half the time of hn::Exp2(), which takes any.
HWY_INLINE Vector power_of_two(Vector power) {
  const Indices whole = hn::NearestInt(power);
  const Vector part = hn::Sub(power, hn::ConvertTo(floats, whole));
  const auto term = [&](Vector sum, float factor)
                        HWY_ATTR { return hn::MulAdd(sum, part, hn::Set(floats, factor)); };
  Vector sum = term(term(hn::Set(floats, 0.0013218677F), 0.0096717072F), 0.055508931F);
  sum = term(term(term(sum, 0.24022238F), 0.69314686F), 1);
  return hn::BitCast(floats, hn::Add(hn::BitCast(integers, sum), hn::ShiftLeft<23>(whole)));
}

void widen(float in_air, std::span<const float> integrals, float* out) {
  fill({out, integrals.size()}, [=](const auto& load) HWY_ATTR {
    const Vector power =
        hn::Mul(load(integrals.data()), hn::Set(floats, std::numbers::log2e_v<float>));
    const Vector growth = power_of_two(hn::Clamp(power, hn::Zero(floats), hn::Set(floats, 100)));
    // The limit keeps the sums of blend_lines() finite.
    return hn::Min(hn::Mul(hn::Set(floats, in_air), growth), hn::Set(floats, 1e12F));
  });
}

void blend_lines(const std::array<const float*, 5>& shared, const float* squared_reach,
                 std::span<float> out) {
  const auto lines = shared;
  fill(out, [&](const auto& load) HWY_ATTR {
    const Vector own = load(lines[2]), reach = load(squared_reach);
    struct Sums {
      Vector change, weights;
    };
    const auto weight = [&](Vector difference) HWY_ATTR {
      const Vector likeness =
          hn::Max(hn::NegMulAdd(difference, difference, reach), hn::Zero(floats));
      return hn::Mul(likeness, likeness);
    };
    const auto pair = [&](const float* one, const float* other) HWY_ATTR {
      const Vector a = hn::Sub(load(one), own), b = hn::Sub(load(other), own);
      const Vector of_a = weight(a), of_b = weight(b);
      return Sums{hn::MulAdd(of_a, a, hn::Mul(of_b, b)), hn::Add(of_a, of_b)};
    };
    // Equal pixels weigh 1, 2, 2.5, 2 and 1.
    const Sums inner = pair(lines[1], lines[3]), outer = pair(lines[0], lines[4]);
    const Vector two = hn::Set(floats, 2);
    const Vector weights = hn::MulAdd(hn::Mul(reach, hn::Set(floats, 2.5F)), reach,
                                      hn::MulAdd(two, inner.weights, outer.weights));
    return hn::Add(own, hn::Div(hn::MulAdd(two, inner.change, outer.change), weights));
  });
}

}  // namespace feldspar::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace feldspar {

HWY_EXPORT_T(measure_floats, measure<float>);
HWY_EXPORT_T(measure_counts, measure<std::uint16_t>);
HWY_EXPORT_T(add_floats, add_pixels<float>);
HWY_EXPORT_T(add_counts, add_pixels<std::uint16_t>);
HWY_EXPORT_T(glare_in_floats, find_glare<float>);
HWY_EXPORT_T(glare_in_counts, find_glare<std::uint16_t>);
HWY_EXPORT(widen);
HWY_EXPORT(blend_lines);

bool measure_row(const IntensityModel& model, const float* stored, int row, float* integrals) {
  return HWY_DYNAMIC_DISPATCH_T(measure_floats)(model, stored, row, integrals);
}

bool measure_row(const IntensityModel& model, const std::uint16_t* stored, int row,
                 float* integrals) {
  return HWY_DYNAMIC_DISPATCH_T(measure_counts)(model, stored, row, integrals);
}

void add_to(std::span<float> sums, const float* pixels, float weight) {
  HWY_DYNAMIC_DISPATCH_T(add_floats)(sums, pixels, weight);
}

void add_to(std::span<float> sums, const std::uint16_t* pixels, float weight) {
  HWY_DYNAMIC_DISPATCH_T(add_counts)(sums, pixels, weight);
}

int next_glare(Glare glare, const ThreeRows<float>& rows, int from) {
  return HWY_DYNAMIC_DISPATCH_T(glare_in_floats)(glare, rows, from);
}

int next_glare(Glare glare, const ThreeRows<std::uint16_t>& rows, int from) {
  return HWY_DYNAMIC_DISPATCH_T(glare_in_counts)(glare, rows, from);
}

void divide_by_transmission(float in_air, std::span<const float> integrals, float* out) {
  HWY_DYNAMIC_DISPATCH(widen)(in_air, integrals, out);
}

void blend(const std::array<const float*, 5>& lines, const float* squared_reach,
           std::span<float> out) {
  HWY_DYNAMIC_DISPATCH(blend_lines)(lines, squared_reach, out);
}

}  // namespace feldspar
#endif
