#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace feldspar {

/// All that decides a run's voxels. Runs whose traits are equal may fill one volume together.
struct RunIdentity {
  /// Values by names that a user would know: options as they are typed, and digests of the input.
  std::map<std::string, std::string> traits;
  std::int64_t slices = 0;  ///< Of the kernel grid; 0 if they are not made apart from each other.
  std::vector<std::filesystem::path> inputs;
};

/// Such as "window was hann and is now the default"; empty if the two are equal.
std::string changed_traits(const std::map<std::string, std::string>& before,
                           const std::map<std::string, std::string>& now);

/// A file's size and time of change, or a folder's time; empty if it is not there.
std::string stamp_of(const std::filesystem::path& path);

/// The value of a trait that stands for more than can be shown.
std::string digest_of(std::string_view bytes);

}  // namespace feldspar
