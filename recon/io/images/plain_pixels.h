#pragma once

#include <optional>

#include "recon/io/images/sources.h"

namespace feldspar {

/// Where the pixels lie, which ITK does not tell. Reading them there is what lets a stack
/// be read by rows, from many threads.
struct PlainPixels {
  fs::path file;
  std::int64_t offset = 0;
  bool big_endian = false;
  /// Where a zlib or gzip stream begins, if the pixels are in one. `offset` then counts from the
  /// start of what that unpacks to.
  std::optional<std::int64_t> stream_offset;
  /// NIfTI's own scale, which ITK would apply, and then report floats.
  std::optional<Scalar> stored;
  double slope = 1, intercept = 0;
};

/// Empty for pixels that only ITK can decode. `format` is from image_format().
std::optional<PlainPixels> find_plain_pixels(const fs::path& path, std::string_view format);

/// Unpacks a stream into a temporary file at the first read, and so needs no memory for it. Null if
/// the pixels are few, or if the temporary folder has no room.
SourcePointer unpacked_source(const fs::path& path, const PlainPixels& packed, StackSize size,
                              SampleFormat format);

/// Throws if the file lacks its end. Decoders would print a warning and make up the rest.
void require_whole_file(const fs::path& path, std::string_view format);

/// The NIfTI library fills in missing voxels without a word. This reads the whole file.
void require_whole_nifti(const fs::path& path);

}  // namespace feldspar
