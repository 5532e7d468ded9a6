#pragma once

#include <optional>

#include "recon/geometry/grid.h"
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

/// For pixels in a stream. Unlike ITK, it tests the checksum.
SourcePointer inflated_source(const fs::path& path, const PlainPixels& packed, StackSize size,
                              SampleFormat format);

/// The unit of length that a NRRD or MetaImage header states for each axis; empty where it states
/// none.
std::array<std::string, 3> stated_length_units(const fs::path& path, std::string_view format);

/// ITK makes a NIfTI file's axes perpendicular. This restores those that are not.
void restore_sheared_axes(const fs::path& path, Grid& grid);

/// Throws if the file lacks its end. Decoders would print a warning and make up the rest.
void require_whole_file(const fs::path& path, std::string_view format);

/// The NIfTI library fills in missing voxels without a word. This reads the whole file.
void require_whole_nifti(const fs::path& path);

}  // namespace feldspar
