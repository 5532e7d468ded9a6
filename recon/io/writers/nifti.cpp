#include <fmt/format.h>
#include <nifti1_io.h>

#include <cstring>

#include "recon/io/writers/formats.h"
#include "recon/io/writers/gzip_file.h"

namespace feldspar {
namespace {

/// NIfTI's frame is RAS, where every other format here has LPS.
mat44 ras_affine(const Grid& grid) {
  mat44 affine{};
  for (int column = 0; column < 4; ++column) {
    const Vec3 lps = column < 3 ? grid.step(column) : grid.origin;
    for (int row = 0; row < 3; ++row) affine.m[row][column] = row < 2 ? -lps[row] : lps[row];
  }
  affine.m[3][3] = 1;
  return affine;
}

}  // namespace

FileHeader nifti_header(const VolumeDescription& volume) {
  const Coding& coding = volume.coding;
  constexpr std::array<short, 4> types{DT_FLOAT32, DT_UINT8, DT_UINT16, DT_INT16};
  constexpr int voxel_offset = 352;
  nifti_1_header header{};
  header.sizeof_hdr = sizeof header;
  header.dim[0] = 3;
  for (int axis = 0; axis < 7; ++axis) header.dim[axis + 1] = axis < 3 ? volume.grid.size[axis] : 1;
  header.datatype = types[static_cast<int>(coding.type)];
  header.bitpix = 8 * coding.sample_bytes();
  header.vox_offset = voxel_offset;
  header.scl_slope = coding.slope;
  header.scl_inter = coding.intercept;
  header.xyzt_units = NIFTI_UNITS_MM;
  fmt::format_to(header.descrip, "Feldspar; values in {}", coding.unit());
  std::memcpy(header.magic, "n+1", sizeof header.magic);

  const mat44 affine = ras_affine(volume.grid);
  header.qform_code = header.sform_code = NIFTI_XFORM_SCANNER_ANAT;
  nifti_mat44_to_quatern(affine, &header.quatern_b, &header.quatern_c, &header.quatern_d,
                         &header.qoffset_x, &header.qoffset_y, &header.qoffset_z, &header.pixdim[1],
                         &header.pixdim[2], &header.pixdim[3], &header.pixdim[0]);
  std::memcpy(header.srow_x, affine.m[0], sizeof header.srow_x);
  std::memcpy(header.srow_y, affine.m[1], sizeof header.srow_y);
  std::memcpy(header.srow_z, affine.m[2], sizeof header.srow_z);

  std::string bytes(voxel_offset, '\0');
  std::memcpy(bytes.data(), &header, sizeof header);
  return {.before = bytes};
}

void convert_to_nifti_gz(const VoxelFile& volume, const Coding& coding,
                         const std::filesystem::path& target) {
  const std::string header = nifti_header({volume.grid, coding}).before;
  const std::vector<Box> bands = volume.bands(0);
  const auto piece = [&](std::int64_t index) {
    std::vector<float> values;
    std::vector<std::byte> scratch;
    std::span<const std::byte> bytes = std::as_bytes(std::span(header));
    if (index > 0) {
      Box band = bands[(index - 1) % bands.size()];
      band.first[2] = (index - 1) / std::ssize(bands);
      values = volume.read(band);
      bytes = coding.encode(values, scratch);
    }
    return std::vector(bytes.begin(), bytes.end());
  };
  write_gzip(File::open_for_writing(target), 1 + std::ssize(bands) * volume.grid.size[2], piece);
}

}  // namespace feldspar
