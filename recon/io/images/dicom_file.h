#pragma once

#include <map>

#include "recon/io/images/image_file.h"

namespace feldspar {

/// The group in the upper 16 bits, and the element in the lower.
using DicomTag = std::uint32_t;

/// The header of one DICOM image.
class DicomFile {
 public:
  DicomFile() = default;
  explicit DicomFile(fs::path path);

  const fs::path& path() const { return path_; }
  /// Empty if the tag is absent.
  std::string text(DicomTag tag) const;
  /// Of a decimal or integer string; none if it holds anything else.
  std::vector<double> numbers(DicomTag tag) const;
  /// Whether it is part of a reconstructed volume.
  bool is_slice() const;
  bool is_copy_of(const DicomFile& other) const;
  /// With the file's rescaling applied.
  const SourcePointer& pixels() const { return pixels_; }

 private:
  int unsigned_short(DicomTag tag, int absent) const;
  double number(DicomTag tag, double absent) const;
  Scalar scalar() const;

  fs::path path_;
  std::map<DicomTag, std::string> values_;
  SourcePointer pixels_;
};

bool is_dicom_file(const fs::path& path);

/// The files beside `member` that are of its series, by instance number and without copies.
std::vector<DicomFile> read_dicom_series(const fs::path& member, Notes& notes);
std::vector<fs::path> one_of_each_dicom_series(const std::vector<fs::path>& files);
SourcePointer pixels_of(const std::vector<DicomFile>& files);

/// Whether all its DICOM images are of reconstructed volumes.
bool holds_dicom_slices(const fs::path& folder);
/// The slices of a folder, or of the series that this file belongs to.
ImageFile open_dicom_volume(const fs::path& path);

}  // namespace feldspar
