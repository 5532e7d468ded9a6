#include "recon/io/volumes/described_volumes.h"

#include <algorithm>
#include <map>

#include "recon/base/size_limits.h"
#include "recon/io/text/key_values.h"

namespace feldspar {
namespace {

StackSize stack_of(const std::array<double, 3>& size) {
  const auto side = [&](int axis) {
    return static_cast<std::int64_t>(std::clamp(size[axis], 0.0, 1e9));
  };
  return {side(0), side(1), side(2)};
}

std::array<double, 3> vgi_size(const KeyValues& keys, const std::string& section) {
  std::vector<double> size = keys.numbers(section + "/Size");
  if (size.empty()) size = keys.numbers("representation/size");
  size.resize(3, 1);
  return {size[0], size[1], size[2]};
}

/// The stated folder is often that of the machine that wrote the header, and files get renamed.
fs::path voxel_file(const fs::path& header, std::string name) {
  std::ranges::replace(name, '\\', '/');
  const fs::path folder = folder_of(header);
  fs::path plain = folder / to_path(name.substr(name.rfind('/') + 1));
  const std::string stem = path_text(header.stem());
  std::error_code absent;
  for (const fs::path& file : {plain, folder / to_path(name).relative_path()}) {
    if (fs::is_regular_file(file, absent)) return file;
  }
  for (const std::string& other : {path_text(plain.filename()), stem + ".vol", stem + ".raw"}) {
    if (const fs::path file = find_entry(folder, other); !file.empty()) return file;
  }
  return plain;
}

/// A header with too few bits or slices would show a part of the file as noise.
SourcePointer described_voxels(const fs::path& header, const fs::path& data, StackSize size,
                               SampleFormat format, std::int64_t skipped) {
  SourcePointer voxels = raw_source(data, size, format, {skipped});
  const std::int64_t stated = size.columns * size.rows * size.views * format.pixel_bytes();
  const std::int64_t held = static_cast<std::int64_t>(fs::file_size(data)) - skipped;
  if (held < 2 * stated) return voxels;
  throw bad_file(
      header,
      fmt::format("describes {} bytes of voxels, but {} holds {}", stated,
                  path_text(data.filename()), held),
      "Check its size and its bits for each voxel, or open that file with --raw-layout.");
}

SourcePointer vgi_part(const KeyValues& keys, const std::string& section) {
  const fs::path data = voxel_file(keys.path(), keys.text(section + "/Name"));
  if (!image_format(data).empty()) return open_image(data).pixels;
  const auto own = [&](const char* key) {
    return (keys.text(section + key).empty() ? "representation" : section) + key;
  };
  const std::string type = keys.lower_text(own("/Datatype"));
  const double bits = keys.required_number(own("/BitsPerElement"));
  const std::map<double, std::array<Scalar, 2>> whole{{8, {Scalar::u8, Scalar::i8}},
                                                      {16, {Scalar::u16, Scalar::i16}},
                                                      {32, {Scalar::u32, Scalar::i32}}};
  const bool real = type == "float" || type == "double";
  if (real ? bits != 32 && bits != 64 : !whole.contains(bits)) {
    throw bad_file(keys.path(), fmt::format("has voxels of {} bits, which are not read", bits),
                   "Export the volume with 8, 16 or 32 bits.");
  }
  const Scalar scalar = real ? (bits == 32 ? Scalar::f32 : Scalar::f64)
                             : whole.at(bits)[type.starts_with("signed") ? 1 : 0];
  return described_voxels(
      keys.path(), data, stack_of(vgi_size(keys, section)),
      {.scalar = scalar, .big_endian = keys.lower_text(section + "/Endian").starts_with("big")},
      stack_of({keys.number(section + "/SkipHeader").value_or(0)}).columns);
}

void read_vgi_grid(ImageFile& image, const KeyValues& keys) {
  image.grid = grid_from_numbers(keys.numbers("description/grid_mm"));
  image.has_origin = image.grid.has_value();
  std::vector<double> spacing = keys.numbers("geometry/resolution");
  if (image.grid || spacing.empty()) return;
  spacing.resize(3, double{spacing.front()});
  image.grid = {.spacing = {spacing[0], spacing[1], spacing[2]}};
  const std::string unit = keys.text("geometry/unit");
  convert_lengths(image, keys.path(), {unit, unit, unit});
}

}  // namespace

StatedVolume stated_volume(const fs::path& path) {
  const KeyValues keys(path);
  if (lower_extension(path) == ".vgi") {
    ImageFile image;
    read_vgi_grid(image, keys);
    return {path,
            vgi_size(keys, keys.text("representation/size").empty() ? "file1" : "representation"),
            image.grid};
  }
  const double voxel_mm = keys.positive("VolumeData/VoxelSizeRec");
  return {path,
          {keys.positive("VolumeData/Volume_SizeX"), keys.positive("VolumeData/Volume_SizeY"),
           keys.positive("VolumeData/Volume_SizeZ")},
          Grid{.spacing = {voxel_mm, voxel_mm, voxel_mm}}};
}

ImageFile open_vgi(const fs::path& path) {
  const KeyValues keys(path);
  std::vector<SourcePointer> parts{vgi_part(keys, "file1")};
  while (std::ssize(parts) < max_views && keys.has_section(fmt::format("file{}", parts.size() + 1)))
    parts.push_back(vgi_part(keys, fmt::format("file{}", parts.size() + 1)));
  ImageFile image{.pixels = rescaled(joined(std::move(parts)),
                                     keys.number("description/rescale_slope").value_or(1),
                                     keys.number("description/rescale_intercept").value_or(0)),
                  .unit = keys.text("description/value_unit")};
  read_vgi_grid(image, keys);
  for (const char* key : {"representation/mirror", "file1/Mirror"}) {
    if (std::ranges::none_of(keys.numbers(key), std::identity{})) continue;
    image.notes.push_back(
        {Severity::warning, "key-not-understood",
         fmt::format(
             "{} has Mirror = {}, which is not applied, so the volume may be a mirror image.",
             path_text(path.filename()), keys.text(key))});
  }
  return image;
}

ImageFile open_pcr(const fs::path& path) {
  const KeyValues keys(path);
  const std::map<double, Scalar> formats{{1, Scalar::u8}, {5, Scalar::u16}, {10, Scalar::f32}};
  const double format = keys.required_number("VolumeData/Format");
  if (!formats.contains(format))
    throw bad_file(path, fmt::format("has voxels of format {}, which is not known", format),
                   "Open the .vol file with its raw layout.");
  const StatedVolume stated = stated_volume(path);
  return {described_voxels(path, voxel_file(path, keys.text("VolumeData/VOL_File")),
                           stack_of(stated.size), {formats.at(format)}, 0),
          stated.grid};
}

}  // namespace feldspar
