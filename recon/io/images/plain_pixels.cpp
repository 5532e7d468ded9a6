#include "recon/io/images/plain_pixels.h"

#include <nifti1_io.h>
#include <zlib.h>

#include <algorithm>
#include <map>
#include <memory>

#include "recon/base/text.h"
#include "recon/io/text/key_values.h"

namespace feldspar {
namespace {

constexpr std::int64_t max_header_bytes = 1 << 16;

using NiftiHeader = std::unique_ptr<nifti_image, void (*)(nifti_image*)>;

/// Up to the end of the line that names the pixels' file, which is the last.
std::string metaimage_header(const File& file) {
  const std::string start = file.read_up_to(0, max_header_bytes);
  const std::size_t end = start.find('\n', start.find("ElementDataFile"));
  return end == std::string::npos ? start : start.substr(0, end + 1);
}

PlainPixels pixels_at(const fs::path& file, std::int64_t start, bool big_endian, bool packed) {
  return packed ? PlainPixels{file, 0, big_endian, start} : PlainPixels{file, start, big_endian};
}

/// "LIST" and a pattern with % stand for several files, unless a file has just that name.
bool names_series(const fs::path& header, const std::string& data) {
  std::error_code absent;
  return (data.starts_with("LIST") || data.find('%') != std::string::npos) &&
         !fs::exists(folder_of(header) / to_path(data), absent);
}

/// With the empty line that ends it, unless it has a file to itself.
std::string nrrd_header(const fs::path& path) {
  const std::string start = File::open(path).read_up_to(0, max_header_bytes);
  const std::size_t end = std::min(start.find("\n\n"), start.find("\n\r\n"));
  return end == std::string::npos ? start : start.substr(0, start.find('\n', end + 1) + 1);
}

std::optional<PlainPixels> find_in_metaimage(const fs::path& path) {
  const std::string text = metaimage_header(File::open(path));
  const KeyValues header(path, text);
  const std::string data = header.text("ElementDataFile");
  if (header.lower_text("BinaryData") == "false" || header.number("HeaderSize").value_or(0) != 0 ||
      data.empty() || names_series(path, data)) {
    return std::nullopt;
  }
  const bool big_endian = header.lower_text("BinaryDataByteOrderMSB") == "true" ||
                          header.lower_text("ElementByteOrderMSB") == "true";
  const bool local = header.lower_text("ElementDataFile") == "local";
  return pixels_at(local ? path : folder_of(path) / to_path(data), local ? std::ssize(text) : 0,
                   big_endian, header.lower_text("CompressedData") == "true");
}

std::optional<PlainPixels> find_in_nrrd(const fs::path& path) {
  const std::string text = nrrd_header(path);
  const KeyValues header(path, text, ':');
  const std::string encoding = header.lower_text("encoding"), data = header.text("data file");
  const bool packed = encoding == "gzip" || encoding == "gz";
  const auto skips = [&](const char* key) {
    return !header.text(key).empty() && header.text(key) != "0";
  };
  if ((encoding != "raw" && !packed) || names_series(path, data) || skips("byte skip") ||
      skips("line skip") || std::ssize(text) == max_header_bytes)
    return std::nullopt;
  return pixels_at(data.empty() ? path : folder_of(path) / to_path(data),
                   data.empty() ? std::ssize(text) : 0, header.lower_text("endian") == "big",
                   packed);
}

NiftiHeader nifti_header(const fs::path& path) {
  return {nifti_image_read(path_text(path).c_str(), 0), nifti_image_free};
}

std::optional<PlainPixels> find_in_nifti(const fs::path& path) {
  const std::map<int, Scalar> scalars{{DT_UINT8, Scalar::u8},    {DT_INT8, Scalar::i8},
                                      {DT_UINT16, Scalar::u16},  {DT_INT16, Scalar::i16},
                                      {DT_UINT32, Scalar::u32},  {DT_INT32, Scalar::i32},
                                      {DT_FLOAT32, Scalar::f32}, {DT_FLOAT64, Scalar::f64}};
  const NiftiHeader header = nifti_header(path);
  // Several values a voxel are stored plane by plane.
  if (!header || header->nifti_type != NIFTI_FTYPE_NIFTI1_1 || header->iname_offset < 352 ||
      !scalars.contains(header->datatype) || header->dim[0] > 4) {
    return std::nullopt;
  }
  constexpr int most_significant_first = 2;
  PlainPixels pixels{.file = path,
                     .offset = header->iname_offset,
                     .big_endian = header->byteorder == most_significant_first,
                     .stored = scalars.at(header->datatype)};
  if (lower_extension(path) == ".nii.gz") pixels.stream_offset = 0;
  if (header->scl_slope != 0) {
    pixels.slope = header->scl_slope;
    pixels.intercept = header->scl_inter;
  }
  return pixels;
}

}  // namespace

std::optional<PlainPixels> find_plain_pixels(const fs::path& path, std::string_view format) {
  if (format == "MetaImage") return find_in_metaimage(path);
  if (format == "NRRD") return find_in_nrrd(path);
  if (format == "NIfTI") return find_in_nifti(path);
  return std::nullopt;
}

std::array<std::string, 3> stated_length_units(const fs::path& path, std::string_view format) {
  if (format == "MetaImage") {
    const std::string unit =
        KeyValues(path, metaimage_header(File::open(path))).text("DistanceUnits");
    return unit == "?" ? std::array<std::string, 3>{} : std::array{unit, unit, unit};
  }
  std::array<std::string, 3> units;
  if (format != "NRRD") return units;
  const KeyValues header(path, nrrd_header(path), ':');
  const std::string list =
      header.text(header.text("space units").empty() ? "units" : "space units");
  std::ranges::copy(split(list, "\" \t") | std::views::take(3), units.begin());
  return units;
}

void restore_sheared_axes(const fs::path& path, Grid& grid) {
  const NiftiHeader header = nifti_header(path);
  if (!header || header->sform_code <= 0) return;
  const double mm = header->xyz_units == NIFTI_UNITS_METER    ? 1e3
                    : header->xyz_units == NIFTI_UNITS_MICRON ? 1e-3
                                                              : 1;
  const auto& m = header->sto_xyz.m;
  const auto column = [&](int at) { return mm * Vec3{-m[0][at], -m[1][at], m[2][at]}; };
  const auto square = [&](int a, int b) {
    return !(std::abs(dot(normalised(column(a)), normalised(column(b)))) > 1e-4);
  };
  if (square(0, 1) && square(0, 2) && square(1, 2)) return;
  for (int axis = 0; axis < 3; ++axis) {
    grid.spacing[axis] = length(column(axis));
    grid.axes[axis] = normalised(column(axis));
  }
  grid.origin = column(3);
}

void require_whole_nifti(const fs::path& path) {
  if (const fs::path plain = fs::path(path).replace_extension();
      lower_extension(path) == ".nii.gz" && fs::exists(plain)) {
    throw bad_file(path,
                   fmt::format("is of a kind that cannot be read while {} lies beside it",
                               path_text(plain.filename())),
                   "Move one of the two away.");
  }
  const NiftiHeader header = nifti_header(path);
  // zlib reads plain files too.
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path_text(path).c_str(), "rb"),
                                                        gzclose);
  bool whole = header && file;
  // In steps, since zlib's offsets have 32 bits on Windows. A seek that fails shows in the read.
  constexpr std::int64_t step = 1 << 30;
  std::int64_t left = whole ? header->iname_offset + nifti_get_volsize(header.get()) : 0;
  for (; whole && left > 0; left -= step) {
    gzseek(file.get(), static_cast<z_off_t>(std::min(left, step) - 1), SEEK_CUR);
    whole = gzgetc(file.get()) >= 0;
  }
  if (!whole) throw damaged_file(path, "it ends before its last voxel");
}

void require_whole_file(const fs::path& path, std::string_view format) {
  const File file = File::open(path);
  if (file.size() == 0) throw damaged_file(path, "it is empty");
  const auto require_mark = [&](std::string_view mark) {
    constexpr std::int64_t tail_bytes = 4096;
    const std::int64_t start = std::max<std::int64_t>(0, file.size() - tail_bytes);
    if (file.read_up_to(start, tail_bytes).find(mark) == std::string::npos) {
      throw damaged_file(path, fmt::format("it lacks the mark that ends a {} image", format));
    }
  };
  if (format == "PNG") require_mark("IEND");

  if (format == "BMP" && file.read_up_to(0, 2) == "BM") {
    require_bytes(path, file.size(), value_at<std::uint32_t>(file, 2));
  }
  if (format == "MetaImage") {
    const std::string text = metaimage_header(file);
    const KeyValues header(path, text);
    if (header.lower_text("ElementDataFile") != "local") return;
    const double compressed_bytes = header.number("CompressedDataSize").value_or(0);
    require_bytes(
        path, file.size(),
        std::ssize(text) + static_cast<std::int64_t>(std::clamp(compressed_bytes, 0.0, 1e18)));
  }
}

}  // namespace feldspar
