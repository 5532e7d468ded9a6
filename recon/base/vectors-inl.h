// The vector types of the kernels. Highway includes this once for each instruction set.

#if defined(FELDSPAR_VECTORS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef FELDSPAR_VECTORS_INL_H
#undef FELDSPAR_VECTORS_INL_H
#else
#define FELDSPAR_VECTORS_INL_H
#endif

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace feldspar::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr int most_lanes = 16;
using Floats = hn::CappedTag<float, most_lanes>;
using Integers = hn::RebindToSigned<Floats>;
using Vector = hn::Vec<Floats>;
using Indices = hn::Vec<Integers>;

constexpr Floats floats;
constexpr Integers integers;

}  // namespace feldspar::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
