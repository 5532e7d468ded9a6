#pragma once

#include "recon/io/geometry/rtk_geometry.h"
#include "recon/io/geometry/view_tables.h"
#include "recon/io/input_file.h"
#include "recon/scan/scan.h"

// Giving a scan its geometry.
namespace feldspar {

template <typename T>
Sourced<T> as_read(T value) {
  return {std::move(value), Provenance::read};
}

/// A reader's guess, which is then settled from the projections.
template <typename T>
Sourced<T> as_guess(T value) {
  return {std::move(value), Provenance::assumed};
}

/// Throws, naming `file`, unless the scan has no images or `views` of them.
void require_views(const Scan& scan, const fs::path& file, std::size_t views);

/// Sets the scan's geometry, which `file` states. Throws if it does not fit the images.
void place_views(Scan& scan, const fs::path& file, Geometry geometry);

/// Matrices do not say how far the detector is, and the volume does not depend on that.
void apply_matrices(Scan& scan, const fs::path& file, const ViewTable& table,
                    const Options& options);

/// RTK's XML, ASTRA's vectors, matrices or a recipe. `detector` is where a stack says that its
/// pixels lie.
void apply_geometry_file(Scan& scan, const fs::path& file, std::optional<DetectorGrid> detector,
                         const Options& options);

void apply_angles_file(Scan& scan, const fs::path& file);

}  // namespace feldspar
