#include <cfloat>

#include "recon/cuda/fbp/backprojection.cuh"
#include "recon/cuda/iterative/ray_threads.cuh"
#include "recon/cuda/iterative/transposition.h"

namespace feldspar {
namespace {

constexpr int threads = block_side * block_side;

/// The part along a ray's own axis, and those across it in the order of JosephRay.
template <typename Part>
struct RayParts {
  Part along, a, b;
};

template <typename Part>
__device__ RayParts<Part> parts_for(int axis, Part x, Part y, Part z) {
  return {axis == 0 ? x : axis == 1 ? y : z, axis == 0 ? y : x, axis == 2 ? y : z};
}

/// A ray passes a voxel at a distance that is a ratio, whose divisor is its direction along the
/// axis. Dividing each pixel by that twice, here, spares the voxels all division.
__global__ void weight_rays(RayBatch batch, int axis, float* weighted, PixelBounds* bounds) {
  bool takes_part = false;
  with_ray(batch, [&](const JosephRay& ray, float pixel) {
    const auto [column, row] = place_in_plane();
    const PixelVector& direction = batch.views[blockIdx.z].direction;
    const float along = parts_for(axis, direction.x, direction.y, direction.z).along(column, row);
    takes_part = ray.axis == axis && ray.first < ray.end;
    weighted[(static_cast<std::size_t>(blockIdx.z) * batch.rows + row) *
                 weighted_pitch(batch.columns) +
             column] = takes_part ? pixel * ray.step_mm / (along * along) : 0;
  });
  if (!__syncthreads_or(takes_part) || threadIdx.x > 0) return;
  const int left = blockIdx.x * block_side, top = blockIdx.y * block_side;
  PixelBounds& own = bounds[blockIdx.z];
  atomicMax(&own.left, -left);
  atomicMax(&own.top, -top);
  atomicMax(&own.right, min(left + block_side, batch.columns) - 1);
  atomicMax(&own.bottom, min(top + block_side, batch.rows) - 1);
}

struct PixelWindow {
  float left, top, right, bottom;
};

/// The pixels whose rays pass within a voxel of the run that starts at (i, j, k).
template <int Axis>
__device__ PixelWindow window_of(const VoxelMatrix& matrix, float i, float j, float k) {
  PixelWindow window{FLT_MAX, FLT_MAX, -FLT_MAX, -FLT_MAX};
  float nearest = FLT_MAX;
#pragma unroll
  for (int corner = 0; corner < 4; ++corner) {
    const auto at_corner = [&](const VoxelPlane& plane) {
      const auto steps = parts_for(Axis, plane.per_i, plane.per_j, plane.per_k);
      return plane(i, j, k) + (corner < 2 ? -1 : gathered_run) * steps.b +
             (corner % 2 * 2 - 1) * steps.a;
    };
    const float depth = at_corner(matrix.depth);
    const float magnify = reciprocal(depth);
    const float column = at_corner(matrix.column) * magnify, row = at_corner(matrix.row) * magnify;
    window = {fminf(window.left, column), fminf(window.top, row), fmaxf(window.right, column),
              fmaxf(window.bottom, row)};
    nearest = fminf(nearest, depth);
  }
  return nearest > 0 ? window : PixelWindow{-FLT_MAX, -FLT_MAX, FLT_MAX, FLT_MAX};
}

/// Some columns of a window. A ray passes the run's first voxel at miss / reach, in voxels.
struct Strip {
  const float* pixels;
  int pitch, rows;
  float first_column;
  PixelPlane miss_a, miss_b, reach;
};

/// Returns `Width`. Pixels outside the window get no weight, so it may be too wide.
template <int Width>
__device__ int add_strip(float (&sums)[gathered_run], const Strip& strip) {
  float miss_a = fmaf(strip.first_column, strip.miss_a.per_column, strip.miss_a.at_first);
  float miss_b = fmaf(strip.first_column, strip.miss_b.per_column, strip.miss_b.at_first);
  float reach = fmaf(strip.first_column, strip.reach.per_column, strip.reach.at_first);
  const float* pixels = strip.pixels;
#pragma unroll 1
  for (int rows = strip.rows; rows > 0; --rows, pixels += strip.pitch) {
#pragma unroll
    for (int column = 0; column < Width; ++column) {
      const auto at = [&](float first, const PixelPlane& plane) {
        return column == 0 ? first : fmaf(column, plane.per_column, first);
      };
      const float a = at(miss_a, strip.miss_a), b = at(miss_b, strip.miss_b),
                  one = at(reach, strip.reach);
      const float value = __ldg(pixels + column) * __saturatef(one - fabsf(a));
#pragma unroll
      for (int n = 0; n < gathered_run; ++n)
        sums[n] = fmaf(value, __saturatef(one - fabsf(n == 0 ? b : fmaf(-n, one, b))), sums[n]);
    }
    miss_a += strip.miss_a.per_row;
    miss_b += strip.miss_b.per_row;
    reach += strip.reach.per_row;
  }
  return Width;
}

template <int Axis>
__global__ void __launch_bounds__(threads)
    gather(RayBatch batch, const FELDSPAR_GRID_CONSTANT Transposition work, float* volume,
           int first) {
  const VolumeShape shape = batch.shape;
  const int2 place = place_in_plane();
  const int run_start = first + blockIdx.z * gathered_run;
  const int i = place.x, j = Axis == 2 ? run_start : place.y, k = Axis == 2 ? place.y : run_start;
  if (i >= shape.x || j >= shape.y || k >= shape.z) return;
  const auto voxel = parts_for<float>(Axis, i, j, k);

  float sums[gathered_run] = {};
#pragma unroll 1
  for (int view = 0; view < batch.view_count; ++view) {
    const PixelBounds bounds = work.bounds[view];
    if (bounds.right < 0) continue;
    const PixelWindow window = window_of<Axis>(work.matrices[view], i, j, k);
    const float left = ceilf(fmaxf(window.left, -bounds.left));
    const float top = ceilf(fmaxf(window.top, -bounds.top));
    const int columns = __float2int_rd(fminf(window.right, bounds.right) - left + 1);
    const int rows = __float2int_rd(fminf(window.bottom, bounds.bottom) - top + 1);
    if (columns <= 0 || rows <= 0) continue;

    // Either the start or the direction is the same for all pixels, so the products are linear.
    const ViewRays& rays = work.rays[view];
    const auto start = parts_for(Axis, rays.start.x, rays.start.y, rays.start.z);
    const auto direction = parts_for(Axis, rays.direction.x, rays.direction.y, rays.direction.z);
    const float along = direction.along(left, top), ahead = voxel.along - start.along(left, top);
    const float sign = direction.along(left + 0.5F * columns, top + 0.5F * rows) < 0 ? -1 : 1;
    const auto miss_of = [&](float own, const PixelPlane& from, const PixelPlane& toward) {
      const float aside = own - from(left, top), across = toward(left, top);
      const auto slope = [&](float PixelPlane::* per) {
        return ahead * toward.*per - aside * direction.along.*per - start.along.*per * across +
               from.*per * along;
      };
      return PixelPlane{sign * (ahead * across - aside * along),
                        sign * slope(&PixelPlane::per_column), sign * slope(&PixelPlane::per_row)};
    };
    const PixelPlane miss_a = miss_of(voxel.a, start.a, direction.a);
    const PixelPlane miss_b = miss_of(voxel.b, start.b, direction.b);
    const PixelPlane reach{sign * along, sign * direction.along.per_column,
                           sign * direction.along.per_row};

    const int pitch = weighted_pitch(batch.columns);
    const float* pixels =
        work.weighted +
        (static_cast<std::size_t>(view) * batch.rows + static_cast<int>(top)) * pitch +
        static_cast<int>(left);
    // A warp takes its widest window, or its threads would take turns.
    for (int column = 0; column < columns;) {
      const auto wider_than = [&](int width) {
        return __any_sync(__activemask(), columns - column > width);
      };
      const Strip strip{pixels + column, pitch,  rows, static_cast<float>(column),
                        miss_a,          miss_b, reach};
      column += !wider_than(2)   ? add_strip<2>(sums, strip)
                : !wider_than(3) ? add_strip<3>(sums, strip)
                : !wider_than(4) ? add_strip<4>(sums, strip)
                : !wider_than(5) ? add_strip<5>(sums, strip)
                                 : add_strip<widest_strip>(sums, strip);
    }
  }
  const int stride = Axis == 2 ? shape.x : shape.x * shape.y;
#pragma unroll
  for (int n = 0; n < gathered_run; ++n) {
    if (sums[n] != 0 && run_start + n < (Axis == 2 ? shape.y : shape.z))
      volume[(k * shape.y + j) * shape.x + i + n * stride] += sums[n];
  }
}

}  // namespace

ViewRays with_short_directions(ViewRays view, int columns, int rows) {
  float longest = 0;
  for (const PixelPlane& part : {view.direction.x, view.direction.y, view.direction.z}) {
    for (int corner = 0; corner < 4; ++corner)
      longest = fmaxf(longest, fabsf(part(corner % 2 * columns, corner / 2 * rows)));
  }
  // A power of two changes no ray by a bit.
  const float scale = ldexpf(0.5F, -ilogbf(longest));
  for (PixelVector* vector : {&view.direction, &view.direction_mm}) {
    for (PixelPlane* part : {&vector->x, &vector->y, &vector->z})
      *part = {scale * part->at_first, scale * part->per_column, scale * part->per_row};
  }
  return view;
}

void launch_ray_weighting(const RayBatch& batch, const Transposition& work, cudaStream_t stream) {
  // Bytes of 0x80 make numbers far below any pixel's.
  check(cudaMemsetAsync(work.bounds, 0x80, sizeof(PixelBounds) * batch.view_count, stream),
        "weighting rays");
  weight_rays<<<ray_blocks(batch), threads, 0, stream>>>(batch, work.axis, work.weighted,
                                                         work.bounds);
  check_launch("weighting rays");
}

void launch_gathering(const RayBatch& batch, const Transposition& work, float* volume, int first,
                      int end, cudaStream_t stream) {
  const auto kernel = work.axis == 0 ? gather<0> : work.axis == 1 ? gather<1> : gather<2>;
  const dim3 blocks = plane_blocks(batch.shape.x, work.axis == 2 ? batch.shape.z : batch.shape.y,
                                   blocks_for(end - first, gathered_run));
  kernel<<<blocks, threads, 0, stream>>>(batch, work, volume, first);
  check_launch("backprojecting along rays");
}

}  // namespace feldspar
