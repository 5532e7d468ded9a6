#include <fmt/format.h>
#include <nifti1_io.h>
#include <zlib.h>

#include <cstring>
#include <memory>

#include "recon/io/writers/formats.h"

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

Envelope nifti_envelope(const VolumeDescription& volume) {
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
  // The quickest level: noisy voxels gain little from a higher one.
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(target.c_str(), "wb1"), gzclose);
  const auto check = [&](bool succeeded) {
    if (succeeded) return;
    throw output_error(fmt::format("Cannot write {}.", path_text(target)),
                       "Free some space, or write to another disk.");
  };
  check(file != nullptr);
  const std::string header = nifti_envelope({volume.grid, coding}).before;
  check(gzfwrite(header.data(), header.size(), 1, file.get()) == 1);
  std::vector<std::byte> scratch;
  for (std::int64_t k = 0; k < volume.grid.size[2]; ++k) {
    for (const Box& band : volume.bands(k)) {
      const std::vector<float> values = volume.read(band);
      const std::span<const std::byte> samples = coding.encode(values, scratch);
      check(gzfwrite(samples.data(), samples.size(), 1, file.get()) == 1);
    }
  }
  check(gzclose(file.release()) == Z_OK);
}

}  // namespace feldspar
