#pragma once

#include "recon/options/options.h"
#include "recon/scan/scan.h"
#include "recon/volume/slicing.h"

namespace feldspar {

/// The voxels within `region`; throws an input error if there are none.
Box box_of_region(const Grid& grid, const Bounds& region);

/// The same voxel size, over the whole field of view.
Options whole_field(Options options);

/// The whole field of view in few voxels, to choose a region on.
Options overview_options(const Scan& scan, const Options& options);

/// The voxels of the whole field of view that lie within `region`.
Options region_options(const Scan& scan, const Options& options, const Bounds& region);

/// The grid of settings that fix a box: its size, voxels and origin. Empty if they leave any open.
std::optional<Grid> region_grid(const Options& options);

/// The same box, to the nearest voxel and about the same centre.
Grid with_spacing(const Grid& grid, Vec3 spacing);

}  // namespace feldspar
