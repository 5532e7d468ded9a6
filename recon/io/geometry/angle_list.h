#pragma once

#include <filesystem>
#include <vector>

namespace feldspar {

/// The angles of a list in a row or a column, or of the column whose title names them.
std::vector<double> read_angles_deg(const std::filesystem::path& path);

}  // namespace feldspar
