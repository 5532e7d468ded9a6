#pragma once

#include "recon/methods/array_view.h"
#include "recon/scan/projection_source.h"
#include "recon/volume/volume_sink.h"

namespace feldspar {

// A caller's arrays, on the host or on a card, as the two ends of an ordinary run.

std::shared_ptr<const ProjectionSource> array_source(const ArrayView& views);

/// Its run is refused unless the grid has the array's shape.
std::unique_ptr<VolumeSink> array_sink(const ArrayView& volume);

/// Throws an input error that names the array and both shapes.
void require_shape(const ArrayView& array, std::string_view name, const Index3& slowest_first,
                   std::string_view axes);
void require_shape(const ArrayView& volume, const Grid& grid);

}  // namespace feldspar
