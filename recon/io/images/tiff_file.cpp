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

TiffFile::TiffFile(fs::path path) : path_(std::move(path)) {
  TIFFOpenOptions* options = TIFFOpenOptionsAlloc();
  TIFFOpenOptionsSetErrorHandlerExtR(options, keep_error, &error_);
  TIFFOpenOptionsSetWarningHandlerExtR(options, ignore_warning, nullptr);
  TIFFOpenOptionsSetMaxSingleMemAlloc(options, tmsize_t{1} << 31);
  // m: no memory mapping, which turns a lost network drive into a crash. c: strips as stored.
  tiff_ = TIFFOpenExt(path_text(path_).c_str(), "rmc", options);
  TIFFOpenOptionsFree(options);
  if (!tiff_) File::open(path_);  // Names a missing or forbidden file as such.
  check(tiff_ != nullptr);
}

TiffFile::~TiffFile() { TIFFClose(tiff_); }

void TiffFile::check(bool succeeded) const {
  if (!succeeded) throw damaged_file(path_, error_);
}

}  // namespace feldspar
