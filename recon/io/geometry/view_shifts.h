#pragma once

#include <array>
#include <filesystem>
#include <vector>

namespace feldspar {

/// For Scan::shifts_px: a line per view, of the shift in columns and perhaps that in rows. Columns
/// of view numbers and of angles are passed over, and titles may put the two in the other order.
std::vector<std::array<double, 2>> read_shifts_px(const std::filesystem::path& path);

}  // namespace feldspar
