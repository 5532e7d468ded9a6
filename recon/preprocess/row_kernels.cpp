// Highway compiles this file once for each instruction set, and picks one at run time.

#include "recon/preprocess/row_kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "recon/preprocess/row_kernels.cpp"
#include <hwy/foreach_target.h>
// These must follow it.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include "recon/base/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace feldspar::HWY_NAMESPACE {

/// Fills `out` with compute(load), where load(line) gives the values of `line` at the same places.
template <typename Compute>
HWY_INLINE void fill(std::span<float> out, const Compute& compute) {
  const std::size_t lanes = hn::Lanes(floats);
  std::size_t at = 0;
  for (; at + lanes <= out.size(); at += lanes) {
    hn::StoreU(compute([at](const float* line) HWY_ATTR { return hn::LoadU(floats, line + at); }),
               floats, out.data() + at);
  }
  const std::size_t rest = out.size() - at;
  if (rest == 0) return;
  hn::StoreN(compute([=](const float* line) HWY_ATTR {
               return hn::LoadNOr(hn::Set(floats, 1), floats, line + at, rest);
             }),
             floats, out.data() + at, rest);
}

bool measure(const IntensityModel& shared, const float* stored, int row, float* integrals) {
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

int find_glare(Glare glare, std::span<const float> row, int from) {
  const auto lanes = static_cast<int>(hn::Lanes(floats));
  const Vector factor = hn::Set(floats, glare.sign * glare.factor);
  const Vector margin = hn::Set(floats, glare.margin);
  for (; from + lanes < std::ssize(row); from += lanes) {
    const Vector value = hn::Mul(hn::Set(floats, glare.sign), hn::LoadU(floats, &row[from]));
    const auto outshines = [&](int step) HWY_ATTR {
      return hn::Gt(value, hn::MulAdd(hn::LoadU(floats, &row[from + step]), factor, margin));
    };
    const auto lane = hn::FindFirstTrue(floats, hn::Or(outshines(-1), outshines(1)));
    if (lane >= 0) return from + static_cast<int>(lane);
  }
  return from;
}

void dim(float in_air, std::span<const float> integrals, float* out) {
  fill({out, integrals.size()}, [&](const auto& load) HWY_ATTR {
    const Vector exponent = hn::Neg(hn::ZeroIfNegative(load(integrals.data())));
    return hn::Mul(hn::Set(floats, in_air), hn::Exp(floats, exponent));
  });
}

void blend_lines(const std::array<const float*, 5>& shared, const float* closeness,
                 std::span<float> out) {
  const auto lines = shared;
  fill(out, [&](const auto& load) HWY_ATTR {
    const Vector own = load(lines[2]), close = load(closeness), one = hn::Set(floats, 1);
    Vector change = hn::Zero(floats), weights = one;
    const auto take = [&](const float* line, float nearness) HWY_ATTR {
      const Vector difference = hn::Sub(load(line), own);
      const Vector likeness =
          hn::ZeroIfNegative(hn::NegMulAdd(hn::Mul(difference, difference), close, one));
      const Vector weight = hn::Mul(hn::Mul(likeness, likeness), hn::Set(floats, nearness));
      change = hn::MulAdd(weight, difference, change);
      weights = hn::Add(weights, weight);
    };
    take(lines[0], 0.4F);
    take(lines[1], 0.8F);
    take(lines[3], 0.8F);
    take(lines[4], 0.4F);
    return hn::Add(own, hn::Div(change, weights));
  });
}

}  // namespace feldspar::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace feldspar {

HWY_EXPORT(measure);
HWY_EXPORT(find_glare);
HWY_EXPORT(dim);
HWY_EXPORT(blend_lines);

bool measure_row(const IntensityModel& model, const float* stored, int row, float* integrals) {
  return HWY_DYNAMIC_DISPATCH(measure)(model, stored, row, integrals);
}

int next_glare(Glare glare, std::span<const float> row, int from) {
  return HWY_DYNAMIC_DISPATCH(find_glare)(glare, row, from);
}

void dimmed(float in_air, std::span<const float> integrals, float* out) {
  HWY_DYNAMIC_DISPATCH(dim)(in_air, integrals, out);
}

void blend(const std::array<const float*, 5>& lines, const float* closeness, std::span<float> out) {
  HWY_DYNAMIC_DISPATCH(blend_lines)(lines, closeness, out);
}

}  // namespace feldspar
#endif
