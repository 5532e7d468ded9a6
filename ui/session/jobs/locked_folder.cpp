#include "ui/session/jobs/locked_folder.h"

#include <algorithm>
#include <random>

#include "recon/io/input_file.h"

namespace feldspar {
namespace {

/// Beside the folder, so that it is held before the folder can be seen.
fs::path lock_path(fs::path folder) { return folder += ".lock"; }

void make_folder(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (!error) return;
  throw output_error(
      fmt::format("Cannot make the folder {}: {}.", path_text(path), error.message()),
      "Check that the disk has room, and that you may write there.");
}

}  // namespace

std::unique_ptr<LockedFolder> LockedFolder::create(const fs::path& parent) {
  make_folder(parent);
  std::random_device random;
  const fs::path path = parent / fmt::format("{:08x}{:08x}", random(), random());
  File lock = File::open_for_writing(lock_path(path));
  if (!lock.try_lock()) return create(parent);
  auto folder = std::make_unique<LockedFolder>(path, std::move(lock));
  make_folder(path);
  return folder;
}

std::vector<std::unique_ptr<LockedFolder>> LockedFolder::abandoned(const fs::path& parent) {
  std::error_code ignored;
  std::vector<std::unique_ptr<LockedFolder>> found;
  if (!fs::is_directory(parent, ignored)) return found;
  for (const fs::path& path : folders_in(parent)) {
    // Without a lock file it is none of these, or its owner is just removing it.
    if (!fs::exists(lock_path(path), ignored)) continue;
    File lock = File::open_for_writing(lock_path(path));
    if (!lock.try_lock()) continue;
    found.push_back(std::make_unique<LockedFolder>(path, std::move(lock)));
    found.back()->keep();
  }
  std::ranges::sort(found, std::greater(), [&](const std::unique_ptr<LockedFolder>& folder) {
    return fs::last_write_time(folder->path(), ignored);
  });
  return found;
}

LockedFolder::LockedFolder(fs::path path, File lock)
    : path_(std::move(path)), lock_(std::make_unique<File>(std::move(lock))) {}

LockedFolder::~LockedFolder() {
  if (kept_) return;
  std::error_code error;
  fs::remove_all(path_, error);
  lock_.reset();
  if (!error) fs::remove(lock_path(path_), error);
}

}  // namespace feldspar
