#pragma once

#include <fmt/format.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "recon/base/os/file.h"

// What every reader needs.
namespace feldspar {

/// An input error that reads "<path> <problem>."
Error bad_file(const fs::path& path, std::string_view problem, std::string remedy);
Error damaged_file(const fs::path& path, std::string_view cause);
/// Throws if a file of `size` bytes cannot hold the `needed` that its header promises.
void require_bytes(const fs::path& path, std::int64_t size, std::int64_t needed);

std::string lower_name(const fs::path& path);
/// With its dot; ".nii.gz" counts as one.
std::string lower_extension(const fs::path& path);
/// The folder that holds `path`; never empty.
fs::path folder_of(const fs::path& path);
/// Shells complete a folder's name with a slash, which hides its extension.
fs::path without_final_slash(const fs::path& path);
/// Sorted by name, without hidden files.
std::vector<fs::path> files_in(const fs::path& folder);
std::vector<fs::path> folders_in(const fs::path& folder);
/// The file or folder of that name in any letter case; empty if there is none.
fs::path find_entry(const fs::path& folder, std::string_view name);

/// The file as UTF-8. It may be UTF-8, UTF-16 or Windows-1252.
std::string read_text(const fs::path& path);

/// Lists the files that read_text() reads on this thread while it lives.
struct TextFilesRead {
  TextFilesRead();
  TextFilesRead(const TextFilesRead&) = delete;
  TextFilesRead& operator=(const TextFilesRead&) = delete;
  ~TextFilesRead();

  std::vector<std::string> names;
};

/// Returns `text`, which is JSON or TOML. Throws if it nests deeper than max_nesting, as parsers
/// recurse.
std::string shallow(const fs::path& path, std::string text);

/// A little-endian value from a binary header.
template <typename T>
T value_at(const File& file, std::int64_t offset) {
  T value{};
  file.read_at(offset, std::as_writable_bytes(std::span(&value, 1)));
  return value;
}

}  // namespace feldspar
