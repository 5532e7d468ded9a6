#pragma once

#include "recon/io/writers/formats.h"
#include "recon/io/writers/volume_writer.h"

namespace feldspar {

/// A format has a header before plain voxels, or else is converted from the whole volume.
struct VolumeFormat {
  VolumeFormatName name;
  FileHeader (*file_header)(const VolumeDescription&) = nullptr;
  /// Of the voxels' own file, if the header has one to itself.
  std::string_view data_extension;
  void (*convert)(const VoxelFile&, const Coding&, const std::filesystem::path&) = nullptr;
};

/// An output's name and options, checked and worked out. It touches no file.
struct OutputLayout {
  explicit OutputLayout(const std::filesystem::path& output, const OutputOptions& wanted = {});

  /// What surrounds the voxels in the output.
  FileHeader file_header(const Grid& grid, const Coding& coding) const;
  /// The same for the partial file.
  FileHeader partial_header(const Grid& grid) const;
  /// The most that the conversion at the end adds to the disk.
  std::int64_t converted_bytes(const Grid& grid) const;
  Coding partial_coding() const { return direct_coding.value_or(Coding{}); }

  std::filesystem::path path;
  OutputOptions options;
  const VolumeFormat& format;
  SampleType type;
  /// Differs from `path` if that holds only a header.
  std::filesystem::path data_path;
  /// Voxels go straight to their place in the output if their coding is known beforehand. If it is
  /// not, or the format has no such place, this is empty: they go to the partial file as floats,
  /// and are converted at the end.
  std::optional<Coding> direct_coding;
};

}  // namespace feldspar
