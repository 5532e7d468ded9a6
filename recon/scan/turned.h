#pragma once

#include <memory>

#include "recon/geometry/geometry.h"
#include "recon/scan/projection_source.h"

// The ramp filter runs along rows, so images whose rows lie along the rotation axis are turned 90°
// counter-clockwise first.
namespace feldspar {

bool axis_lies_along_rows(const Geometry& geometry);

Geometry turned(const Geometry& geometry);

/// Null stays null.
std::shared_ptr<const ProjectionSource> turned(std::shared_ptr<const ProjectionSource> source);

}  // namespace feldspar
