#pragma once

#include <array>
#include <filesystem>
#include <vector>

#include "recon/geometry/geometry.h"

namespace feldspar {

/// The angles of a list in a row or a column, or of the column whose title names them.
std::vector<double> read_angles_deg(const std::filesystem::path& path);

/// For Scan::shifts_px: a line per view, of the shift in columns and perhaps that in rows. Columns
/// of view numbers and of angles are passed over, and titles may put the two in the other order.
std::vector<std::array<double, 2>> read_shifts_px(const std::filesystem::path& path);

/// ASTRA's cone_vec, or parallel3d_vec if the first vector of each line has unit length: 12 numbers
/// a view, in mm. The file does not state the detector's size.
Geometry read_astra_vectors(const std::filesystem::path& file);

/// Replaces `file`.
void write_astra_vectors(const std::filesystem::path& file, const Geometry& geometry);

}  // namespace feldspar
