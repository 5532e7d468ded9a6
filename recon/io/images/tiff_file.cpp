#include "recon/io/images/tiff_file.h"

#include <array>
#include <cstdio>

namespace feldspar {
namespace {

int keep_error(TIFF*, void* error, const char*, const char* format, va_list arguments) {
  std::array<char, 256> text{};
  std::vsnprintf(text.data(), text.size(), format, arguments);
  *static_cast<std::string*>(error) = text.data();
  return 1;
}

// Scanners fill their files with private tags, and each draws a warning.
int ignore_warning(TIFF*, void*, const char*, const char*, va_list) { return 1; }

}  // namespace

tmsize_t TiffFile::read(thandle_t self, void* out, tmsize_t bytes) {
  auto& tiff = *static_cast<TiffFile*>(self);
  if (std::cmp_greater_equal(tiff.position_, tiff.size_)) return 0;
  const auto at = static_cast<std::int64_t>(tiff.position_);
  bytes = std::min<std::int64_t>(bytes, tiff.size_ - at);
  try {
    tiff.file_.read_at(at, {static_cast<std::byte*>(out), static_cast<std::size_t>(bytes)});
  } catch (const Error&) {
    return -1;
  }
  if (at < std::ssize(tiff.header_)) tiff.header_.copy(static_cast<char*>(out), bytes, at);
  tiff.position_ += bytes;
  return bytes;
}

toff_t TiffFile::seek(thandle_t self, toff_t offset, int whence) {
  auto& tiff = *static_cast<TiffFile*>(self);
  return tiff.position_ = offset + (whence == SEEK_SET   ? 0
                                    : whence == SEEK_CUR ? tiff.position_
                                                         : tiff.size_);
}

TiffFile::TiffFile(fs::path path, std::uint64_t directory_offset)
    : path_(std::move(path)), file_(File::open(path_)), size_(file_.size()) {
  // libtiff walks through all pages to reach any but the first, so it is told that this is the
  // first.
  if (directory_offset != 0 && size_ >= 16) {
    header_ = file_.read_up_to(0, 4);
    const bool big_endian = header_[0] == 'M';
    const int bytes = header_[big_endian ? 3 : 2] == TIFF_VERSION_BIG ? 8 : 4;
    header_ = file_.read_up_to(0, bytes);
    for (int i = 0; i < bytes; ++i)
      header_ += static_cast<char>(directory_offset >> (8 * (big_endian ? bytes - 1 - i : i)));
  }
  TIFFOpenOptions* options = TIFFOpenOptionsAlloc();
  TIFFOpenOptionsSetErrorHandlerExtR(options, keep_error, &error_);
  TIFFOpenOptionsSetWarningHandlerExtR(options, ignore_warning, nullptr);
  TIFFOpenOptionsSetMaxSingleMemAlloc(options, tmsize_t{1} << 31);
  // m: no memory mapping, which turns a lost network drive into a crash. c: strips as stored.
  tiff_ = TIFFClientOpenExt(
      path_text(path_).c_str(), "rmc", this, read, read, seek, [](thandle_t) { return 0; },
      [](thandle_t self) -> toff_t { return static_cast<TiffFile*>(self)->size_; }, nullptr,
      nullptr, options);
  TIFFOpenOptionsFree(options);

  check(tiff_ != nullptr);
}

TiffFile::~TiffFile() { TIFFClose(tiff_); }

void TiffFile::check(bool succeeded) const {
  if (!succeeded) throw damaged_file(path_, error_);
}

}  // namespace feldspar
