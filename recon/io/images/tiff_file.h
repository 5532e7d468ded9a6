#pragma once

#include <tiffio.h>

#include "recon/io/input_file.h"

namespace feldspar {

/// A TIFF file open for reading, whose errors are kept for messages instead of printed.
class TiffFile {
 public:
  /// At the page whose directory is at that offset, or at the first.
  explicit TiffFile(fs::path path, std::uint64_t directory_offset = 0);
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;
  ~TiffFile();

  TIFF* get() const { return tiff_; }
  const fs::path& path() const { return path_; }

  /// A field of the current page; `absent` if it has neither a value nor a default.
  template <typename T>
  T field(ttag_t tag, T absent = {}) const {
    TIFFGetFieldDefaulted(tiff_, tag, &absent);
    return absent;
  }

  /// Throws libtiff's own account of the failure unless `succeeded`.
  void check(bool succeeded) const;

 private:
  static tmsize_t read(thandle_t self, void* out, tmsize_t bytes);
  static toff_t seek(thandle_t self, toff_t offset, int whence);

  fs::path path_;
  File file_;
  std::int64_t size_;
  std::string header_;  ///< As libtiff is to see it.
  toff_t position_ = 0;
  std::string error_ = "a part of it is missing";
  TIFF* tiff_ = nullptr;
};

}  // namespace feldspar
