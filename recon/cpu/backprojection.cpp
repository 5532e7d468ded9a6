// Highway compiles this file once for each instruction set, and picks one at run time.

#include "recon/cpu/backprojection.h"

#include <vector>

#include "recon/cpu/cpu_backend.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "recon/cpu/backprojection.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "recon/base/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace feldspar::HWY_NAMESPACE {

constexpr float border = FilteredViews::border;

HWY_INLINE Vector mix(Vector a, Vector b, Vector share) {
  return hn::MulAdd(share, hn::Sub(b, a), a);
}

HWY_INLINE Vector clamp(Vector value, float highest) {
  return hn::Min(hn::Max(value, hn::Zero(floats)), hn::Set(floats, highest));
}

/// Interpolates between line[index] and its successor. Fetching the two as one 64-bit value halves
/// the loads, which are what a gather costs.
HWY_INLINE Vector gather_mixed(const float* line, Indices index, Vector share) {
  const hn::Repartition<double, Floats> pairs;
  const hn::RebindToSigned<decltype(pairs)> wide;
  const auto* base = reinterpret_cast<const double*>(line);
  const auto bytes = hn::ShiftLeft<2>(index);
  const auto even =
      hn::BitCast(floats, hn::GatherOffset(pairs, base, hn::PromoteEvenTo(wide, bytes)));
  const auto odd =
      hn::BitCast(floats, hn::GatherOffset(pairs, base, hn::PromoteOddTo(wide, bytes)));
  return mix(hn::InterleaveEven(floats, even, odd), hn::InterleaveOdd(floats, even, odd), share);
}

/// The same where the indices rise and span less than `Tables` vectors: loads and permutations.
template <int Tables>
HWY_INLINE Vector permute_mixed(const float* line, Indices index, Vector share) {
  const std::int32_t first = hn::GetLane(index);
  const auto lanes = hn::IndicesFromVec(floats, hn::Sub(index, hn::Set(integers, first)));
  const auto look_up = [&](const float* table) HWY_ATTR {
    if constexpr (Tables == 1) {
      return hn::TableLookupLanes(hn::LoadU(floats, table), lanes);
    } else {
      return hn::TwoTablesLookupLanes(floats, hn::LoadU(floats, table),
                                      hn::LoadU(floats, table + hn::Lanes(floats)), lanes);
    }
  };
  return mix(look_up(line + first), look_up(line + first + 1), share);
}

/// A run of voxels along k, and the places that it takes on a line of detector values.
struct Run {
  float* sums;
  int voxels;
  const float* line;
  float first_place, step;
  float last_usable;  ///< Beyond 0 and this, the line has left the detector.
  float depth_per_k;  ///< As in RunShadow.
  float longest_step;
};

template <Attitude Kind, int Tables>
HWY_INLINE void add_run(const Run run) {
  const int lanes = static_cast<int>(hn::Lanes(floats));
  const float span = run.longest_step * static_cast<float>(lanes - 1);
  Vector k_vector = hn::Iota(floats, 0);
  for (int k = 0; k < run.voxels; k += lanes) {
    Vector step = hn::Set(floats, run.step);
    if constexpr (Kind == Attitude::slanted) {
      step =
          hn::Div(step, hn::MulAdd(k_vector, hn::Set(floats, run.depth_per_k), hn::Set(floats, 1)));
    }
    Vector place = hn::MulAdd(k_vector, step, hn::Set(floats, run.first_place));
    k_vector = hn::Add(k_vector, hn::Set(floats, static_cast<float>(lanes)));
    const float first = hn::GetLane(place);
    if (HWY_UNLIKELY(first < 0 || first + span > run.last_usable)) {
      if (first + span < 0 || first > run.last_usable) continue;
      place = clamp(place, run.last_usable);
    }
    const Indices index = hn::ConvertInRangeTo(integers, place);
    const Vector share = hn::Sub(place, hn::ConvertTo(floats, index));
    Vector value;
    if constexpr (Tables == 0) {
      value = gather_mixed(run.line, index, share);
    } else {
      value = permute_mixed<Tables>(run.line, index, share);
    }
    hn::Store(hn::Add(hn::Load(floats, run.sums + k), value), floats, run.sums + k);
  }
}

/// The rows of a view that a run's shadow crosses, and where their weighted values go.
struct Line {
  const float* first_row;  ///< In the border's column.
  std::ptrdiff_t column_stride;
  int columns, rows;
  float* values;
};

/// Column and weight are constant along the run.
HWY_INLINE void mix_columns(const Line line, float column, float magnify) {
  const int left = static_cast<int>(column);
  const float* left_column = line.first_row + left * line.column_stride;
  const float* right_column = left_column + line.column_stride;
  const float right_share = column - static_cast<float>(left);
  const Vector left_weight = hn::Set(floats, (1 - right_share) * magnify * magnify);
  const Vector right_weight = hn::Set(floats, right_share * magnify * magnify);
  for (int r = 0; r < line.rows; r += static_cast<int>(hn::Lanes(floats))) {
    const Vector right = hn::Mul(right_weight, hn::LoadU(floats, right_column + r));
    hn::StoreU(hn::MulAdd(left_weight, hn::LoadU(floats, left_column + r), right), floats,
               line.values + r);
  }
}

/// Each row is read where the shadow crosses it, which is `column` at the first. Both that and the
/// magnification are linear in the row. A piece between two columns overwrites what the piece
/// before it wrote past its end.
template <Attitude Kind>
HWY_INLINE void mix_across_columns(const Line line, float column, float slope, float magnify,
                                   float magnify_per_row) {
  const int lanes = static_cast<int>(hn::Lanes(floats));
  const float rows_per_column = 1 / std::max(std::abs(slope), 1e-9F);
  const int direction = slope < 0 ? -1 : 1;
  auto left = static_cast<int>(std::floor(column));
  float first_share = column - static_cast<float>(left);
  for (int first = 0; first < line.rows;
       left += direction, first_share -= static_cast<float>(direction)) {
    const float leaves = (slope < 0 ? first_share : 1 - first_share) * rows_per_column;
    const int end = static_cast<int>(std::min(leaves + 1, static_cast<float>(line.rows)));
    // Off the detector, the two columns of zeros after the last stand in.
    const float* left_column =
        line.first_row +
        (left < 0 || left > line.columns ? line.columns + 1 : left) * line.column_stride;
    const float* right_column = left_column + line.column_stride;
    Vector row = hn::Iota(floats, first);
    for (int r = first; r < end; r += lanes) {
      const Vector share = hn::MulAdd(row, hn::Set(floats, slope), hn::Set(floats, first_share));
      Vector weight = hn::Set(floats, magnify);
      if constexpr (Kind == Attitude::slanted)
        weight = hn::MulAdd(row, hn::Set(floats, magnify_per_row), weight);
      const Vector value =
          mix(hn::LoadU(floats, left_column + r), hn::LoadU(floats, right_column + r), share);
      hn::StoreU(hn::Mul(value, hn::Mul(weight, weight)), floats, line.values + r);
      row = hn::Add(row, hn::Set(floats, static_cast<float>(lanes)));
    }
    first = end;
  }
}

/// The detector's values along the run's shadow are mixed once into `values`, which leaves one
/// interpolation for each voxel. A run that misses the view is empty.
template <Attitude Kind>
HWY_INLINE Run prepare_run(const BackprojectionTask& task, int view, Index3 voxel, float* values) {
  const FilteredViews& filtered = task.filtered;
  VoxelMatrix matrix = task.views[view];
  if constexpr (Kind != Attitude::slanted) matrix.depth.per_k = 0;
  const RunShadow shadow = matrix.shadow(static_cast<float>(voxel[0]), static_cast<float>(voxel[1]),
                                         static_cast<float>(voxel[2]));
  const float column = shadow.column + border, row = shadow.row + border, step = shadow.rows_per_k;
  const int lanes = static_cast<int>(hn::Lanes(floats));
  const int voxels = (static_cast<int>(task.box.size[2]) + lanes - 1) / lanes * lanes;
  const float shrink =
      Kind == Attitude::slanted ? 1 / (1 + shadow.depth_per_k * static_cast<float>(voxels)) : 1;
  const float end_row = row + step * static_cast<float>(voxels) * shrink;
  const float bottom = static_cast<float>(filtered.rows()) + border;
  const float drift =
      Kind == Attitude::upright ? 0 : std::abs(shadow.columns_per_row) * (end_row - row + 1);
  if (column + drift <= 0 || column - drift >= static_cast<float>(filtered.columns()) + border)
    return {};
  if (end_row <= 0 || row >= bottom) return {};

  const int first_row = static_cast<int>(std::max(row, 0.0F));
  const float first_place = row - static_cast<float>(first_row);
  const Line line{filtered.corner(view) + first_row, filtered.column_stride(), filtered.columns(),
                  static_cast<int>(std::min(end_row, bottom)) + 2 - first_row, values};
  if constexpr (Kind == Attitude::upright) {
    mix_columns(line, column, shadow.magnify);
  } else {
    const float magnify_per_row =
        Kind == Attitude::slanted ? -shadow.magnify * shadow.depth_per_k / step : 0;
    mix_across_columns<Kind>(line, column - first_place * shadow.columns_per_row,
                             shadow.columns_per_row, shadow.magnify - first_place * magnify_per_row,
                             magnify_per_row);
  }
  return {.sums = task.slab + voxel[0] * task.strides[0] + voxel[1] * task.strides[1] + voxel[2],
          .voxels = voxels,
          .line = values,
          .first_place = first_place,
          .step = step,
          .last_usable = bottom - static_cast<float>(first_row),
          .depth_per_k = shadow.depth_per_k,
          .longest_step = step * std::max(1.0F, shrink * shrink)};
}

template <Attitude Kind>
HWY_INLINE void add_run_quickest_way(const Run& run) {
  const auto lanes = hn::Lanes(floats);
  const float rows_per_vector = run.longest_step * static_cast<float>(lanes - 1) + 1.01F;
  if (rows_per_vector < static_cast<float>(lanes)) {
    add_run<Kind, 1>(run);
  } else if (rows_per_vector < static_cast<float>(2 * lanes)) {
    add_run<Kind, 2>(run);
  } else {
    add_run<Kind, 0>(run);
  }
}

template <Attitude Kind>
void add_runs(const BackprojectionTask& task) {
  const Box& box = task.box;
  const std::ptrdiff_t line_room = task.filtered.column_stride();
  thread_local std::vector<float> storage;
  storage.resize(line_room * most_runs_abreast + 16);
  float* const lines =
      storage.data() + (16 - reinterpret_cast<std::uintptr_t>(storage.data()) / sizeof(float) % 16);
  std::array<Run, most_runs_abreast> runs{};
  for (int view = 0; view < std::ssize(task.views); ++view) {
    for (std::int64_t j = box.first[1]; j < box.first[1] + box.size[1]; ++j) {
      // All lines are mixed before any is read: a load that straddles two fresh stores stalls.
      for (std::int64_t i = 0; i < box.size[0]; ++i) {
        runs[i] = prepare_run<Kind>(task, view, {box.first[0] + i, j, box.first[2]},
                                    lines + i * line_room);
      }
      for (std::int64_t i = 0; i < box.size[0]; ++i) add_run_quickest_way<Kind>(runs[i]);
    }
  }
}

void in_runs(const BackprojectionTask& task, Attitude attitude) {
  if (attitude == Attitude::upright) return add_runs<Attitude::upright>(task);
  if (attitude == Attitude::tilted) return add_runs<Attitude::tilted>(task);
  add_runs<Attitude::slanted>(task);
}

/// Voxels along i mostly fall within one vector's width of one row, where permuting beats
/// gathering.
HWY_INLINE Vector bilinear(const float* corner, std::ptrdiff_t row_stride, Indices index,
                           Vector right_share, Vector lower_share) {
  const auto lanes = static_cast<std::int32_t>(hn::Lanes(floats));
  const Indices lowest = hn::MinOfLanes(integers, index);
  const Indices offsets = hn::Sub(index, lowest);
  if (!hn::AllTrue(integers, hn::Lt(offsets, hn::Set(integers, lanes)))) {
    return mix(gather_mixed(corner, index, right_share),
               gather_mixed(corner + row_stride, index, right_share), lower_share);
  }
  const auto places = hn::IndicesFromVec(floats, offsets);
  const auto along = [&](const float* row) HWY_ATTR {
    return mix(hn::TableLookupLanes(hn::LoadU(floats, row), places),
               hn::TableLookupLanes(hn::LoadU(floats, row + 1), places), right_share);
  };
  const float* upper = corner + hn::GetLane(lowest);
  return mix(along(upper), along(upper + row_stride), lower_share);
}

struct Sums {
  Vector values, views_seeing;
};

/// FDK weights its samples by distance; a plain backprojection counts them instead.
template <bool Plain>
HWY_INLINE Sums sum_of_views(const BackprojectionTask& task, Vector i, float j, float k) {
  const FilteredViews& filtered = task.filtered;
  const auto evaluate = [&](const VoxelPlane& plane) HWY_ATTR {
    return hn::MulAdd(i, hn::Set(floats, plane.per_i),
                      hn::Set(floats, plane.at_first + plane.per_k * k + plane.per_j * j));
  };
  const Indices row_stride = hn::Set(integers, static_cast<std::int32_t>(filtered.row_stride()));
  const auto inside = [](Vector place, int size) HWY_ATTR {
    const Vector to_far_border = hn::Sub(hn::Set(floats, static_cast<float>(size) + border), place);
    return hn::Min(hn::Min(place, to_far_border), hn::Set(floats, 1));
  };
  Sums sums{hn::Zero(floats), hn::Zero(floats)};
  for (int view = 0; view < std::ssize(task.views); ++view) {
    const VoxelMatrix& matrix = task.views[view];
    const Vector magnify = hn::Div(hn::Set(floats, 1), evaluate(matrix.depth));
    const Vector column =
        clamp(hn::MulAdd(evaluate(matrix.column), magnify, hn::Set(floats, border)),
              static_cast<float>(filtered.columns()) + border);
    const Vector row = clamp(hn::MulAdd(evaluate(matrix.row), magnify, hn::Set(floats, border)),
                             static_cast<float>(filtered.rows()) + border);
    const Indices left = hn::ConvertInRangeTo(integers, column);
    const Indices top = hn::ConvertInRangeTo(integers, row);
    const Indices index = hn::MulAdd(top, row_stride, left);
    const Vector right_share = hn::Sub(column, hn::ConvertTo(floats, left));
    const Vector value = bilinear(filtered.corner(view), filtered.row_stride(), index, right_share,
                                  hn::Sub(row, hn::ConvertTo(floats, top)));
    if constexpr (Plain) {
      sums = {hn::Add(sums.values, value),
              hn::MulAdd(inside(column, filtered.columns()), inside(row, filtered.rows()),
                         sums.views_seeing)};
    } else {
      sums.values = hn::MulAdd(value, hn::Mul(magnify, magnify), sums.values);
    }
  }
  return sums;
}

/// Calls apply(sums, voxels, count) for each vector of voxels along i.
template <bool Plain, typename Apply>
HWY_INLINE void sweep(const BackprojectionTask& task, const Apply& apply) {
  const Box& box = task.box;
  const auto lanes = static_cast<std::int64_t>(hn::Lanes(floats));
  const std::int64_t end = box.first[0] + box.size[0];
  for (std::int64_t k = box.first[2]; k < box.first[2] + box.size[2]; ++k) {
    for (std::int64_t j = box.first[1]; j < box.first[1] + box.size[1]; ++j) {
      for (std::int64_t i = box.first[0]; i < end; i += lanes) {
        // Spare lanes repeat the last voxel: past it may lie the source.
        const Vector i_vector =
            hn::Min(hn::Iota(floats, i), hn::Set(floats, static_cast<float>(end - 1)));
        apply(sum_of_views<Plain>(task, i_vector, static_cast<float>(j), static_cast<float>(k)),
              task.slab + k * task.strides[2] + j * task.strides[1] + i, std::min(lanes, end - i));
      }
    }
  }
}

void general(const BackprojectionTask& task) {
  sweep<false>(task, [](const Sums& sums, float* voxels, std::size_t count) HWY_ATTR {
    hn::StoreN(hn::Add(hn::LoadN(floats, voxels, count), sums.values), floats, voxels, count);
  });
}

void plain(const BackprojectionTask& task, const VoxelUpdate& update) {
  sweep<true>(task, [update](const Sums& sums, float* voxels, std::size_t count) HWY_ATTR {
    std::array<float, most_lanes> values{};
    std::array<float, most_lanes> views_seeing{};
    hn::StoreU(sums.values, floats, values.data());
    hn::StoreU(sums.views_seeing, floats, views_seeing.data());
    for (std::size_t i = 0; i < count; ++i)
      voxels[i] = update(voxels[i], values[i], views_seeing[i]);
  });
}

const char* target_name() {
  return HWY_TARGET == HWY_AVX3 ? "AVX-512" : hwy::TargetName(HWY_TARGET);
}

}  // namespace feldspar::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace feldspar {

HWY_EXPORT(in_runs);
HWY_EXPORT(general);
HWY_EXPORT(plain);
HWY_EXPORT(target_name);

void backproject_runs(const BackprojectionTask& task, Attitude attitude) {
  HWY_DYNAMIC_DISPATCH(in_runs)(task, attitude);
}
void backproject_general(const BackprojectionTask& task) { HWY_DYNAMIC_DISPATCH(general)(task); }
void backproject_plain(const BackprojectionTask& task, const VoxelUpdate& update) {
  HWY_DYNAMIC_DISPATCH(plain)(task, update);
}
std::string simd_level() { return HWY_DYNAMIC_DISPATCH(target_name)(); }

}  // namespace feldspar
#endif
