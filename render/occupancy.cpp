#include "render/occupancy.h"

#include <vtkImageEuclideanDistance.h>
#include <vtkImageGaussianSmooth.h>

#include <algorithm>

#include "render/borrowed_image.h"

namespace feldspar {

std::vector<float> occupancy_of(const ReducedVolume& volume, double level,
                                std::span<const HalfSpace> kept) {
  const Grid& grid = volume.block_grid;
  const double block_mm = std::max({grid.spacing.x, grid.spacing.y, grid.spacing.z});
  std::vector<float> empty(grid.voxels()), fill(grid.voxels());
  for (std::int64_t n = 0; n < grid.voxels(); ++n) {
    empty[n] = volume.blocks[n].highest < level ? 1 : 0;
    fill[n] = volume.blocks[n].fill(level);
    if (fill[n] == 0) continue;
    const std::int64_t row = n / grid.size[0], slice = row / grid.size[1];
    const Vec3 centre = grid.position(n % grid.size[0], row % grid.size[1], slice);
    for (const HalfSpace& space : kept)
      fill[n] *= static_cast<float>(std::clamp(0.5 + space.depth_of(centre) / block_mm, 0.0, 1.0));
  }

  vtkNew<vtkImageEuclideanDistance> distance;
  distance->SetInputData(borrowed_image(empty.data(), grid.size));
  distance->SetMaximumDistance(32 * 32);
  const auto* squares = output_of<double>(distance);
  vtkNew<vtkImageGaussianSmooth> smoothing;
  smoothing->SetInputData(borrowed_image(fill.data(), grid.size));
  smoothing->SetStandardDeviation(0.8);
  smoothing->SetRadiusFactor(2.6);
  const auto* smooth = output_of<float>(smoothing);

  std::vector<float> both(2 * grid.voxels());
  for (std::int64_t n = 0; n < grid.voxels(); ++n) {
    both[2 * n] = static_cast<float>(std::sqrt(squares[n]));
    both[2 * n + 1] = smooth[n];
  }
  return both;
}

}  // namespace feldspar
