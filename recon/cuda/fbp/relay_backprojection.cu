#include <algorithm>

#include "recon/cuda/device/handles.h"
#include "recon/cuda/fbp/backprojection.cuh"

namespace feldspar {
namespace {

constexpr int relay_side = 16;

/// What stays the same along a thread's run of voxels.
enum class Steady { nothing, place, place_and_depth };

/// A window along an upright run, where each handover is one multiply-add of the step.
struct RunWindow {
  float taken, taken_per_step, given, given_per_step;

  __device__ RunWindow(const RelayWindow& window, const RelayModel& model, float first_z) {
    const RelayWindow::Handover taking = window.taking(model.least_width),
                                giving = window.giving(model.least_width);
    taken = taking(first_z);
    taken_per_step = taking.per_mm * model.z.per_k;
    given = giving(first_z);
    given_per_step = giving.per_mm * model.z.per_k;
  }

  __device__ float operator()(int step) const {
    return RelayWindow::smoothed(fmaf(step, taken_per_step, taken)) -
           RelayWindow::smoothed(fmaf(step, given_per_step, given));
  }
};

/// Where a run's shadow falls in one view.
template <Steady What>
struct RunShadow {
  const VoxelMatrix& matrix;
  float column, row, depth, row_shift;

  /// The place in the texture, and the magnification.
  __device__ float3 at(int step) const {
    if constexpr (What == Steady::place_and_depth) {
      const float magnify = reciprocal(depth);
      return {fmaf(step, matrix.column.per_k * magnify, fmaf(column, magnify, 0.5F)),
              fmaf(step, matrix.row.per_k * magnify, fmaf(row, magnify, row_shift)), magnify};
    } else {
      const float magnify = reciprocal(fmaf(step, matrix.depth.per_k, depth));
      return {fmaf(fmaf(step, matrix.column.per_k, column), magnify, 0.5F),
              fmaf(fmaf(step, matrix.row.per_k, row), magnify, row_shift), magnify};
    }
  }
};

/// A thread sums a run of voxels along k in registers.
template <RelayKind Kind, Steady What, int Slices>
__global__ void __launch_bounds__(relay_side* relay_side, 2)
    backproject_relay(const FELDSPAR_GRID_CONSTANT BackprojectionLaunch launch,
                      const RelayLaunch relay, cudaTextureObject_t views) {
  const int block_i = blockIdx.x * relay_side, block_j = blockIdx.y * relay_side;
  const int k = launch.first_k + blockIdx.z * Slices;
  if (launch.wanted.misses(block_i, block_j, k, relay_side, relay_side, Slices)) return;
  const auto [i, j] = in_squares(block_i, block_j);
  if (i >= launch.size_i || j >= launch.size_j) return;

  const RelayModel& model = relay.model;
  const float x = model.x(i, j, k), y = model.y(i, j, k), z = model.z(i, j, k);
  const float last_z = fmaf(Slices - 1, model.z.per_k, z);
  const float low = fminf(z, last_z), high = fmaxf(z, last_z);
  if (high < relay.lowest || low > relay.highest) return;
  float sums[Slices] = {};
  bool reached = false;
#pragma unroll 1
  for (int view = 0; view < launch.view_count; ++view) {
    const VoxelMatrix& matrix = launch.views[view];
    const RunShadow<What> shadow{matrix, matrix.column(i, j, k), matrix.row(i, j, k),
                                 matrix.depth(i, j, k), 0.5F - launch.first_row};
    const float first_row = shadow.at(0).y, last_row = shadow.at(Slices - 1).y;
    if (fmaxf(first_row, last_row) < -0.5F || fminf(first_row, last_row) > relay.rows + 0.5F)
      continue;
    reached = true;
    const auto add = [&](const auto& weights_at) {
#pragma unroll
      for (int step = 0; step < Slices; ++step) {
        const auto [u, v, magnify] = shadow.at(step);
        const RelayWeights weights = weights_at(step);
        if constexpr (Kind == RelayKind::opposites) {
          const float2 value = tex2DLayered<float2>(views, u, v, view);
          sums[step] += magnify * (weights.ramp * magnify * value.x + weights.hilbert * value.y);
        } else {
          sums[step] += weights.ramp * (magnify * magnify) * tex2DLayered<float>(views, u, v, view);
        }
      }
    };

    const RelayView own = relay.views[view];
    if constexpr (What == Steady::nothing) {
      add([&](int step) {
        return model.weights<Kind>(own, fmaf(step, model.x.per_k, x), fmaf(step, model.y.per_k, y),
                                   fmaf(step, model.z.per_k, z));
      });
    } else if constexpr (Kind != RelayKind::opposites) {
      const RunWindow window(model.same_side<Kind>(own, x, y), model, z);
      add([&](int step) { return RelayWeights{window(step), 0}; });
    } else {
      const RelayWindow before = model.by_opposites(own.before, x, y),
                        after = model.by_opposites(own.after, x, y);
      if (model.clear_of_ends(before, low, high) && model.clear_of_ends(after, low, high)) {
        const RunWindow first(before, model, z), second(after, model, z);
        add([&](int step) { return own.weights(first(step), second(step)); });
      } else {
        // Or the compiler would keep every step's height in a register, for all views.
        const float first_z = __uint_as_float(in_register(__float_as_uint(z) | (view >> 16)));
        add([&](int step) {
          const float at = fmaf(step, model.z.per_k, first_z);
          return own.weights(model.within_ends(before, at)(at, model.least_width),
                             model.within_ends(after, at)(at, model.least_width));
        });
      }
    }
  }
  if (reached) add_run<Slices>(launch, i, j, k, [&](int step) { return sums[step]; });
}

template <RelayKind Kind, Steady What, int Slices>
void launch_relay(const BackprojectionLaunch& launch, const RelayLaunch& relay,
                  cudaTextureObject_t views, cudaStream_t stream) {
  const dim3 grid(blocks_for(launch.size_i, relay_side), blocks_for(launch.size_j, relay_side),
                  blocks_for(launch.end_k - launch.first_k, Slices));
  backproject_relay<Kind, What, Slices>
      <<<grid, dim3(relay_side, relay_side), 0, stream>>>(launch, relay, views);
  check_launch("backprojecting");
}

template <RelayKind Kind>
auto relay_launcher(const BackprojectionLaunch& launch, const RelayModel& model) {
  // A preview's single slice should not pay for a whole run.
  if (launch.end_k - launch.first_k <= 4) return launch_relay<Kind, Steady::nothing, 1>;
  if (model.x.per_k != 0 || model.y.per_k != 0) return launch_relay<Kind, Steady::nothing, 8>;
  const bool slanted =
      std::any_of(launch.views, launch.views + launch.view_count, [](const VoxelMatrix& view) {
        return std::abs(view.depth.per_k) > 1e-9F * std::abs(view.depth.at_first);
      });
  return slanted ? launch_relay<Kind, Steady::place, relay_run_slices>
                 : launch_relay<Kind, Steady::place_and_depth, relay_run_slices>;
}

}  // namespace

void launch_relay_backprojection(const BackprojectionLaunch& launch, const RelayLaunch& relay,
                                 cudaTextureObject_t views, cudaStream_t stream) {
  const RelayModel& model = relay.model;
  const auto run =
      model.kind == RelayKind::circles ? relay_launcher<RelayKind::circles>(launch, model)
      : model.kind == RelayKind::turns ? relay_launcher<RelayKind::turns>(launch, model)
                                       : relay_launcher<RelayKind::opposites>(launch, model);
  run(launch, relay, views, stream);
}

}  // namespace feldspar
