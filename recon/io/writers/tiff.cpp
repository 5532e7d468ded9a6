// libtiff writes page after page. Here every directory is known beforehand, so the slices form one
// block that is filled in any order.
#include <fmt/format.h>
#include <tiff.h>

#include <algorithm>

#include "recon/io/writers/formats.h"

namespace feldspar {
namespace {

constexpr std::int64_t voxel_offset = 4096;

void append(std::string& bytes, std::uint64_t value, int width) {
  for (int index = 0; index < width; ++index) bytes += static_cast<char>(value >> (8 * index));
}

struct Field {
  int tag = 0;
  TIFFDataType type = TIFF_LONG;
  std::uint64_t value = 0;
  std::uint64_t count = 1;
};

/// ImageJ's keys, which tifffile and others read too, and then Feldspar's own.
std::string description_of(const VolumeDescription& volume) {
  const Grid& grid = volume.grid;
  const Coding& coding = volume.coding;
  std::string text =
      fmt::format("ImageJ=1.53t\nimages={0}\nslices={0}\nunit=mm\nspacing={1}\nloop=false\n",
                  grid.size[2], grid.spacing.z);
  for (int axis = 0; axis < 3; ++axis) {
    text += fmt::format("{}origin={}\n", "xyz"[axis],
                        -dot(grid.origin, grid.axes[axis]) / grid.spacing[axis]);
  }
  // ImageJ keeps its calibration of signed samples for itself.
  if (coding.type == SampleType::uint8 || coding.type == SampleType::uint16) {
    text += fmt::format("cf=0\nc0={}\nc1={}\nvunit={}\n", coding.intercept, coding.slope,
                        coding.unit());
  }
  text += fmt::format("grid_mm={}\n", grid_text(grid));
  for (const auto& [key, value] : coding.fields()) text += fmt::format("{}={}\n", key, value);
  return text;
}

/// Pixels per mm as numerator and denominator, exact for a spacing of few decimals.
std::uint64_t resolution(double spacing_mm) {
  const double numerator = spacing_mm < 4 ? 1e9 : 1e5;
  return static_cast<std::uint64_t>(numerator) |
         static_cast<std::uint64_t>(std::max(1LL, std::llround(numerator * spacing_mm))) << 32;
}

class Layout {
 public:
  Layout(const VolumeDescription& volume, bool big, const std::string& description)
      : volume_(volume), word_(big ? 8 : 4) {
    // What does not fit in a field follows the file's first 16 bytes.
    for (int axis = 0; axis < 2; ++axis) {
      const std::uint64_t rational = resolution(volume.grid.spacing[axis]);
      resolutions_[axis] = big ? rational : 16 + values_.size();
      append(values_, rational, 8);
    }
    description_ = {TIFFTAG_IMAGEDESCRIPTION, TIFF_ASCII, 16 + values_.size(),
                    description.size() + 1};
    values_ += description;
  }

  FileHeader file_header() const {
    const std::int64_t slices = volume_.grid.size[2];
    const std::int64_t voxel_end = voxel_offset + slices * slice_bytes();
    FileHeader result{
        .before = word_ == 8 ? std::string("II\x2B\0\x08\0\0\0", 8) : std::string("II\x2A\0", 4),
        .after = std::string(voxel_end % 2, '\0')};
    append(result.before, voxel_end + result.after.size(), word_);
    result.before.resize(16);
    result.before += values_;
    result.before.resize(voxel_offset);
    for (std::int64_t k = 0; k < slices; ++k) {
      append_fields(result.after, k);
      append(result.after, k + 1 < slices ? voxel_end + result.after.size() + word_ : 0, word_);
    }
    return result;
  }

 private:
  std::uint64_t slice_bytes() const {
    return volume_.grid.size[0] * volume_.grid.size[1] * volume_.coding.sample_bytes();
  }

  void append_fields(std::string& bytes, std::int64_t k) const {
    constexpr std::array<std::uint64_t, 4> kinds{SAMPLEFORMAT_IEEEFP, SAMPLEFORMAT_UINT,
                                                 SAMPLEFORMAT_UINT, SAMPLEFORMAT_INT};
    const std::uint64_t columns = volume_.grid.size[0];
    const std::uint64_t rows = volume_.grid.size[1];
    std::vector<Field> fields{
        {TIFFTAG_IMAGEWIDTH, TIFF_LONG, columns},
        {TIFFTAG_IMAGELENGTH, TIFF_LONG, rows},
        {TIFFTAG_BITSPERSAMPLE, TIFF_SHORT, 8 * volume_.coding.sample_bytes()},
        {TIFFTAG_COMPRESSION, TIFF_SHORT, COMPRESSION_NONE},
        {TIFFTAG_PHOTOMETRIC, TIFF_SHORT, PHOTOMETRIC_MINISBLACK},
        {TIFFTAG_STRIPOFFSETS, word_ == 8 ? TIFF_LONG8 : TIFF_LONG,
         voxel_offset + k * slice_bytes()},
        {TIFFTAG_SAMPLESPERPIXEL, TIFF_SHORT, 1},
        {TIFFTAG_ROWSPERSTRIP, TIFF_LONG, rows},
        {TIFFTAG_STRIPBYTECOUNTS, TIFF_LONG, slice_bytes()},
        {TIFFTAG_XRESOLUTION, TIFF_RATIONAL, resolutions_[0]},
        {TIFFTAG_YRESOLUTION, TIFF_RATIONAL, resolutions_[1]},
        {TIFFTAG_RESOLUTIONUNIT, TIFF_SHORT, RESUNIT_NONE},
        {TIFFTAG_SAMPLEFORMAT, TIFF_SHORT, kinds[static_cast<int>(volume_.coding.type)]}};
    // Fields are sorted by tag.
    if (k == 0 && description_.count > 1) fields.insert(fields.begin() + 5, description_);
    append(bytes, fields.size(), word_ == 8 ? 8 : 2);
    for (const Field& field : fields) {
      append(bytes, field.tag, 2);
      append(bytes, field.type, 2);
      append(bytes, field.count, word_);
      append(bytes, field.value, word_);
    }
  }

  const VolumeDescription& volume_;
  int word_;  ///< The bytes of an offset.
  std::string values_;
  std::array<std::uint64_t, 2> resolutions_{};
  Field description_;
};

}  // namespace

FileHeader tiff_header(const VolumeDescription& volume) {
  constexpr std::int64_t room_for_directories = 8 << 20;
  const std::int64_t bytes = volume.grid.voxels() * volume.coding.sample_bytes();
  const bool big = bytes + room_for_directories > std::int64_t{1} << 32;
  return Layout(volume, big, description_of(volume)).file_header();
}

FileHeader big_tiff_header(const VolumeDescription& volume) {
  return Layout(volume, true, description_of(volume)).file_header();
}

FileHeader plain_tiff_header(const VolumeDescription& image) {
  return Layout(image, false, "").file_header();
}

}  // namespace feldspar
