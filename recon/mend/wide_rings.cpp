#include <algorithm>

#include "recon/base/parallel.h"
#include "recon/mend/patches.h"
#include "recon/mend/ring_profile.h"

namespace feldspar {
namespace {

// Interpolation and the medians each hide part of a ring.
constexpr double overcorrection = 1.5;

/// Every view sees rings alike. `profiles` has a row for each slice of `grid`. Projecting a volume
/// of them would blur the finest rings away.
void subtract_shadow(const Image& profiles, const Grid& grid, const Geometry& geometry,
                     Image& patch) {
  const View& view = geometry.views.front();
  const double step_mm = grid.spacing.x / ring_samples;
  parallel_for(patch.rows, [&](std::int64_t row) {
    for (int column = 0; column < patch.columns; ++column) {
      const Vec3 pixel = pixel_position(geometry, view, column, row);
      const Vec3 way = normalised(ray_to(geometry.beam, view, pixel)),
                 nearest = nearest_to_axis(pixel, way);
      double sum = 0;
      for (int step = -profiles.columns; step <= profiles.columns; ++step) {
        const Vec3 at = nearest + step * step_mm * way;
        const double radius = std::sqrt(at.x * at.x + at.y * at.y) / step_mm;
        if (radius < profiles.columns)
          sum += bilinear(profiles, radius, (at.z - grid.origin.z) / grid.spacing.z);
      }
      patch.pixels[row * patch.columns + column] -=
          static_cast<float>(overcorrection * sum * step_mm);
    }
  });
}

}  // namespace

Patch ring_patch(const SmallScan& scan) {
  Image patch = scan.views().front();
  std::ranges::fill(patch.pixels, 0.0F);
  const Grid& grid = scan.grid();
  const int radii = std::max(1, static_cast<int>(ring_samples * (grid.size[0] - 3) / 2));
  for (const RingWidth width :
       {RingWidth::thin, RingWidth::wide, RingWidth::thin, RingWidth::wide}) {
    const Volume volume =
        scan.whole_volume(combined(scan.views(), Views(scan.views().size(), patch), std::plus{}));
    const float level = main_value(volume.voxels());
    Image profiles{radii, static_cast<int>(grid.size[2]), std::vector<float>(radii * grid.size[2])};
    parallel_for(profiles.rows, [&](std::int64_t k) {
      std::ranges::copy(ring_profile(slice_of(volume, k), radii, level, width),
                        &profiles.pixels[k * radii]);
    });
    subtract_shadow(profiles, grid, scan.geometry(), patch);
  }
  return {std::make_shared<Views>(1, patch), scan.block()};
}

}  // namespace feldspar
