// Highway compiles this file once for each instruction set, and picks one at run time.

#include "recon/cpu/forward_projection.h"

#include <algorithm>
#include <array>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "recon/cpu/forward_projection.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "recon/base/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace feldspar::HWY_NAMESPACE {

using Rays = std::array<JosephRay, most_lanes>;

template <typename Tag, typename Member>
HWY_INLINE auto lanes_of(Tag tag, const Rays& rays, const Member& member) {
  std::array<hn::TFromD<Tag>, most_lanes> values{};
  std::ranges::transform(rays, values.begin(), member);
  return hn::LoadU(tag, values.data());
}

/// The two voxels along one axis that each ray interpolates between. One that lies outside the
/// volume gets no weight and a safe offset.
struct Neighbours {
  Indices low, high;
  Vector low_weight, high_weight;
};

struct Tracks {
  Vector at_zero, per_slice, last;
  Indices stride;

  HWY_INLINE Tracks(const Rays& rays, RayTrack JosephRay::* track)
      : at_zero(lanes_of(floats, rays, [&](const JosephRay& ray) { return (ray.*track).at_zero; })),
        per_slice(
            lanes_of(floats, rays, [&](const JosephRay& ray) { return (ray.*track).per_slice; })),
        last(
            lanes_of(floats, rays, [&](const JosephRay& ray) { return (ray.*track).size - 1.0F; })),
        stride(
            lanes_of(integers, rays, [&](const JosephRay& ray) { return (ray.*track).stride; })) {}

  HWY_INLINE Neighbours at(Vector slice) const {
    const Vector place = hn::MulAdd(slice, per_slice, at_zero);
    const Vector low = hn::Floor(place);
    const Vector high = hn::Add(low, hn::Set(floats, 1));
    const Vector safe_low = hn::Clamp(low, hn::Zero(floats), last);
    const Vector safe_high = hn::Clamp(high, hn::Zero(floats), last);
    return {hn::Mul(hn::ConvertInRangeTo(integers, safe_low), stride),
            hn::Mul(hn::ConvertInRangeTo(integers, safe_high), stride),
            hn::IfThenElseZero(hn::Eq(low, safe_low), hn::Sub(high, place)),
            hn::IfThenElseZero(hn::Eq(high, safe_high), hn::Sub(place, low))};
  }
};

HWY_INLINE Vector integrate(const float* volume, const Rays& rays, int first, int end) {
  const Tracks tracks_a(rays, &JosephRay::a);
  const Tracks tracks_b(rays, &JosephRay::b);
  const Indices strides = lanes_of(integers, rays, &JosephRay::stride);
  const Indices ends = lanes_of(integers, rays, &JosephRay::end);
  Vector sum = hn::Zero(floats);
  for (int slice = first; slice < end; ++slice) {
    // Lanes may run along different axes, of different lengths.
    const auto within = hn::Lt(hn::Set(integers, slice), ends);
    const Indices start = hn::IfThenElseZero(within, hn::Mul(hn::Set(integers, slice), strides));
    const Neighbours a = tracks_a.at(hn::Set(floats, static_cast<float>(slice)));
    const Neighbours b = tracks_b.at(hn::Set(floats, static_cast<float>(slice)));
    const auto along_a = [&](Indices offset) HWY_ATTR {
      const Indices line = hn::Add(start, offset);
      return hn::MulAdd(
          a.low_weight, hn::GatherIndex(floats, volume, hn::Add(line, a.low)),
          hn::Mul(a.high_weight, hn::GatherIndex(floats, volume, hn::Add(line, a.high))));
    };
    const Vector sample =
        hn::MulAdd(b.low_weight, along_a(b.low), hn::Mul(b.high_weight, along_a(b.high)));
    sum = hn::Add(sum, hn::IfThenElseZero(hn::RebindMask(floats, within), sample));
  }
  return hn::Mul(sum, lanes_of(floats, rays, &JosephRay::step_mm));
}

void row_of_rays(const float* volume, VolumeShape shape, const ViewRays& view, int row,
                 std::span<float> out) {
  const std::size_t lanes = hn::Lanes(floats);
  Rays rays{};
  for (std::size_t column = 0; column < out.size(); column += lanes) {
    int first = std::numeric_limits<int>::max();
    int end = 0;
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      const JosephRay& ray = rays[lane] =
          joseph_ray(view, shape, static_cast<float>(column + lane), static_cast<float>(row));
      if (ray.end > ray.first) first = std::min(first, ray.first);
      end = std::max(end, ray.end);
    }
    hn::StoreN(integrate(volume, rays, first, end), floats, &out[column], out.size() - column);
  }
}

}  // namespace feldspar::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace feldspar {

HWY_EXPORT(row_of_rays);

void project_row(const float* volume, VolumeShape shape, const ViewRays& view, int row,
                 std::span<float> out) {
  HWY_DYNAMIC_DISPATCH(row_of_rays)(volume, shape, view, row, out);
}

}  // namespace feldspar
#endif
