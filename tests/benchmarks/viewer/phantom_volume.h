#pragma once

#include "recon/base/parallel.h"
#include "recon/simulate/phantom.h"
#include "render/reslice.h"

namespace feldspar {

inline std::shared_ptr<Volume> phantom_volume(std::int64_t side) {
  const double voxel_mm = 50.0 / side;
  auto volume =
      std::make_shared<Volume>(centred_grid({side, side, side}, {voxel_mm, voxel_mm, voxel_mm}));
  const Phantom phantom = demo_phantom(22);
  const Grid coarse = centred_grid({128, 128, 128}, Vec3{50, 50, 50} / 127);
  Volume drawn(coarse);
  parallel_for(coarse.voxels(), [&](std::int64_t n) {
    const auto [i, j, k] = Index3{n % 128, n / 128 % 128, n / 128 / 128};
    drawn.voxels()[n] = attenuation_at(phantom, coarse.position(i, j, k));
  });
  parallel_for(side, [&](std::int64_t k) {
    const Plane plane{.centre = {0, 0, volume->grid().position(0, 0, k).z},
                      .axes = {{1, 0, 0}, {0, -1, 0}},
                      .pixel_mm = voxel_mm,
                      .columns = static_cast<int>(side),
                      .rows = static_cast<int>(side)};
    std::ranges::copy(reslice(voxels_of(drawn), plane).pixels,
                      &volume->voxels()[volume->offset(0, 0, k)]);
  });
  return volume;
}

}  // namespace feldspar
