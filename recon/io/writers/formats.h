#pragma once

#include "recon/io/writers/voxel_file.h"

namespace feldspar {

/// What surrounds the block of voxels in a format that stores them plain.
struct FileHeader {
  std::string before;
  std::string after;
  /// The text of the header's own file, in formats that have one.
  std::string own_file;
};

/// `data_name` is the name of the voxels' file if it is not the header's.
struct VolumeDescription {
  Grid grid;
  Coding coding;
  std::string data_name;
  bool states_coding = true;  ///< Projections are not attenuation.
};

FileHeader metaimage_header(const VolumeDescription& volume);
FileHeader nrrd_header(const VolumeDescription& volume);
FileHeader nifti_header(const VolumeDescription& volume);
FileHeader vgi_header(const VolumeDescription& volume);
/// BigTIFF if the volume needs it.
FileHeader tiff_header(const VolumeDescription& volume);
FileHeader big_tiff_header(const VolumeDescription& volume);
/// One image that states no spacing.
FileHeader plain_tiff_header(const VolumeDescription& image);

// Formats that are made from the whole volume, at `target`.
void convert_to_dicom(const VoxelFile& volume, const Coding& coding,
                      const std::filesystem::path& target);
void convert_to_zarr(const VoxelFile& volume, const Coding& coding,
                     const std::filesystem::path& target);
void convert_to_zstd_zarr(const VoxelFile& volume, const Coding& coding,
                          const std::filesystem::path& target);
void convert_to_nifti_gz(const VoxelFile& volume, const Coding& coding,
                         const std::filesystem::path& target);

/// With its pyramid, and the floats that this is made from.
std::int64_t zarr_bytes(const Grid& grid, std::int64_t sample_bytes);

/// The shortest text that reads back as the same three numbers.
std::string vector_text(Vec3 vector, std::string_view separator = " ");

/// Spacing, origin and axes, for formats that have no place for all of them.
std::string grid_text(const Grid& grid);

}  // namespace feldspar
