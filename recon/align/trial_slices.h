#pragma once

#include <functional>
#include <memory>

#include "recon/preprocess/job.h"
#include "recon/volume/volume.h"

namespace feldspar {

/// Reconstructs a scan with these options. This library lies below the Reconstructor, so its
/// callers lend it one.
using SliceMaker = std::function<std::shared_ptr<const Volume>(const Options&)>;

/// A volume that is one slice across the rotation axis, as an image.
Image slice_image(const Volume& slice, Frame frame);

}  // namespace feldspar
