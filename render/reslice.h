#pragma once

#include "recon/io/volumes/volume_source.h"

namespace feldspar {

/// A slice or slab, by VTK on the CPU. Pixels outside the readable voxels are NaN.
Image reslice(const Voxels& voxels, const Plane& plane, const Sampling& sampling = {},
              const std::stop_token& stop = {});

/// The same for a volume that may be on disk.
Image reslice(const VolumeSource& volume, const Plane& plane, const Sampling& sampling = {},
              const std::stop_token& stop = {});

}  // namespace feldspar
