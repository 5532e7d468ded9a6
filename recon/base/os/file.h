#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "recon/base/error.h"

namespace feldspar {

namespace fs = std::filesystem;

/// Between paths and the UTF-8 that options and messages hold.
inline std::string path_text(const std::filesystem::path& path) {
  const std::u8string text = path.u8string();
  return {text.begin(), text.end()};
}
inline std::filesystem::path to_path(std::string_view text) {
  return std::u8string(text.begin(), text.end());
}

/// An open file that any number of threads read and write at positions of their own.
class File {
 public:
  /// Its failures are input errors.
  static File open(const std::filesystem::path& path);
  /// Makes the file if need be, and keeps what it holds. Its failures are output errors.
  static File open_for_writing(const std::filesystem::path& path);
  /// A file without a name in `folder`, which goes when it is closed or the process dies.
  static File temporary(const std::filesystem::path& folder);

  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  const std::filesystem::path& path() const { return path_; }
  std::int64_t size() const;
  /// Throws if the file ends before `out` is full.
  void read_at(std::int64_t offset, std::span<std::byte> out) const;
  /// Up to `bytes` bytes; fewer if the file ends.
  std::string read_up_to(std::int64_t offset, std::int64_t bytes) const;
  void write_at(std::int64_t offset, std::span<const std::byte> bytes) const;
  void write_at(std::int64_t offset, std::string_view text) const {
    write_at(offset, std::as_bytes(std::span(text)));
  }
  /// Cuts or extends the file, and sets its blocks aside where the file system can.
  void resize(std::int64_t bytes) const;
  /// Returns when all that has been written would survive a power cut.
  void flush() const;

  /// False if another File holds the lock. It lasts until this one closes or the process dies.
  bool try_lock() const;
  /// False once path() has been removed, or names another file.
  bool still_at_path() const;

 private:
  File(int descriptor, std::filesystem::path path, ErrorKind kind);
  [[noreturn]] void fail(std::string_view action, int error_number) const;

  int descriptor_;
  std::filesystem::path path_;
  ErrorKind kind_;
};

/// Makes the names in a folder survive a power cut, where the system offers that.
void flush_folder(const std::filesystem::path& folder);

enum class Flush { yes, no };

/// Writes `contents` under a temporary name, and then renames it to `path`.
void replace_file(const std::filesystem::path& path, std::string_view contents,
                  Flush flush = Flush::yes);

}  // namespace feldspar
