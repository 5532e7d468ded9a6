#pragma once

#include "ui/session/jobs/result.h"

namespace feldspar {

/// The grid's own axes, for a volume that was reconstructed along a part's; otherwise none.
Rotation first_alignment(const Result& result);

/// Cubic voxels along the axes of the aligned part, in its frame: over `region`, or else over all
/// of the volume that is not masked. For that it reads the volume, if it is in memory.
Grid aligned_grid(const Result& result, const std::optional<Bounds>& region,
                  const std::stop_token& stop = {});

/// A grid of the volume's frame, in that of its scan. They differ for a resampled volume.
Grid in_scan_frame(const Result& result, const Grid& grid);

/// `aligned`, named after `source`, and with its inspection if the two have one frame.
Result successor_of(const Result& source, Result aligned);

}  // namespace feldspar
