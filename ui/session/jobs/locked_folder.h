#pragma once

#include <memory>
#include <vector>

#include "recon/base/os/file.h"

namespace feldspar {

/// A folder that one process owns. The lock ends with the process, however that dies, so others can
/// tell a folder in use from one that was left behind.
class LockedFolder {
 public:
  /// A new, empty one in `parent`, which is made if need be.
  static std::unique_ptr<LockedFolder> create(const std::filesystem::path& parent);
  /// Takes those in `parent` that nobody holds, the last changed first. They are kept.
  static std::vector<std::unique_ptr<LockedFolder>> abandoned(const std::filesystem::path& parent);

  LockedFolder(std::filesystem::path path, File lock);
  /// Removes the folder, unless it is to be kept.
  ~LockedFolder();

  const std::filesystem::path& path() const { return path_; }
  void keep(bool kept = true) { kept_ = kept; }

 private:
  std::filesystem::path path_;
  std::unique_ptr<File> lock_;
  bool kept_ = false;
};

}  // namespace feldspar
