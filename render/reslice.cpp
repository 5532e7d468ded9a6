#include "render/reslice.h"

#include <vtkImageReslice.h>

#include <algorithm>

#include "recon/base/error.h"
#include "recon/base/parallel.h"
#include "recon/io/volumes/volume_file.h"
#include "render/borrowed_image.h"

namespace feldspar {
namespace {

/// Rows are made in bands of about so many samples, which threads share and a stop waits for.
constexpr std::int64_t band_samples = 200'000;

struct Slab {
  Plane plane;
  Sampling sampling;
  int reach = 0;
  Vec3 layer_step;  ///< In mm.

  Bounds around(RowRange rows) const {
    Bounds bounds = no_bounds;
    for (int corner = 0; corner < 8; ++corner) {
      bounds.include(plane.position(corner & 1 ? plane.columns : -1,
                                    corner & 2 ? rows.end() : rows.first - 1) +
                     (corner & 4 ? reach : -reach) * layer_step);
    }
    return bounds;
  }
};

void reslice_band(const float* values, const Grid& grid, const Slab& slab, RowRange rows,
                  float* out) {
  const Plane& plane = slab.plane;
  const auto cosines = [&](Vec3 step_mm) {
    const Vec3 step = in_steps(grid, step_mm);
    return std::array{step.x, step.y, step.z};
  };
  const Vec3 first = index_of(grid, plane.position(0, rows.first));
  vtkNew<vtkImageReslice> filter;
  filter->SetInputData(borrowed_image(values, grid.size));
  filter->SetResliceAxesDirectionCosines(cosines(plane.pixel_mm * plane.axes.right).data(),
                                         cosines(-plane.pixel_mm * plane.axes.up).data(),
                                         cosines(slab.layer_step).data());
  filter->SetResliceAxesOrigin(first.x, first.y, first.z);
  filter->SetOutputOrigin(0, 0, 0);
  filter->SetOutputSpacing(1, 1, 1);
  filter->SetOutputExtent(0, plane.columns - 1, 0, rows.count - 1, 0, 0);
  filter->SetBackgroundLevel(NAN);
  filter->SetInterpolationMode(slab.sampling.interpolation == Interpolation::linear
                                   ? VTK_RESLICE_LINEAR
                                   : VTK_RESLICE_NEAREST);
  // VTK 9.7's shortcut for straight planes folds the wrong layers where a slab leaves the volume.
  filter->SetOptimization(slab.reach == 0);
  filter->SetSlabNumberOfSlices(2 * slab.reach + 1);
  filter->SetSlabMode(slab.sampling.slab == SlabMode::maximum   ? VTK_IMAGE_SLAB_MAX
                      : slab.sampling.slab == SlabMode::minimum ? VTK_IMAGE_SLAB_MIN
                                                                : VTK_IMAGE_SLAB_MEAN);
  std::copy_n(output_of<float>(filter), std::int64_t{plane.columns} * rows.count, out);
}

/// VTK takes no part of an array, so what a band needs of a volume in the making is copied.
void reslice_readable(const Voxels& voxels, const Slab& slab, RowRange rows, float* out) {
  const Box& readable = voxels.readable;
  Box box = box_around(grid_of(voxels.grid, readable), slab.around(rows));
  for (int axis = 0; axis < 3; ++axis) box.first[axis] += readable.first[axis];
  std::vector<float> part;
  part.reserve(box.voxels());
  for (std::int64_t k = box.first[2]; k < box.first[2] + box.size[2]; ++k) {
    for (std::int64_t j = box.first[1]; j < box.first[1] + box.size[1]; ++j) {
      const float* row = voxels.row(j, k) + box.first[0];
      part.insert(part.end(), row, row + box.size[0]);
    }
  }
  reslice_band(part.data(), grid_of(voxels.grid, box), slab, rows, out);
}

}  // namespace

Image reslice(const Voxels& voxels, const Plane& plane, const Sampling& sampling,
              const std::stop_token& stop) {
  Image image{.columns = plane.columns, .rows = plane.rows};
  image.pixels.assign(static_cast<std::size_t>(plane.columns) * plane.rows, NAN);
  if (image.empty() || voxels.readable.voxels() == 0) return image;
  const Vec3 normal = plane.axes.normal();
  const Slab slab{plane, sampling, sampling.reach(voxels.grid, normal),
                  voxel_pitch_mm(voxels.grid, normal) * normal};
  const bool whole = voxels.readable.size == voxels.grid.size;
  const auto band = static_cast<int>(std::clamp<std::int64_t>(
      band_samples / plane.columns / (2 * slab.reach + 1), 1, whole ? plane.rows : 8));
  parallel_for((plane.rows + band - 1) / band, [&](std::int64_t number) {
    throw_if_stopped(stop);
    const int first = static_cast<int>(number) * band;
    const RowRange rows{first, std::min(band, plane.rows - first)};
    float* out = &image.pixels[static_cast<std::size_t>(first) * plane.columns];
    if (whole) return reslice_band(voxels.values, voxels.grid, slab, rows, out);
    reslice_readable(voxels, slab, rows, out);
  });
  return image;
}

Image reslice(const VolumeSource& volume, const Plane& plane, const Sampling& sampling,
              const std::stop_token& stop) {
  if (volume.on_disk()) return sample_plane(*volume.file(), plane, sampling, stop);
  return reslice(voxels_of(*volume.resident()), plane, sampling, stop);
}

}  // namespace feldspar
