// Formats that are a short header before plain pixels.
#include <algorithm>
#include <cstring>

#include "recon/base/text.h"
#include "recon/io/images/image_file.h"
#include "recon/io/text/key_values.h"

namespace feldspar {
namespace {

std::int64_t side_of(double number) {
  return static_cast<std::int64_t>(std::clamp(number, 0.0, 1e9));
}

/// High values are attenuated ones. RTK turns both ends of the scale into the brightest value.
void invert_his(std::span<std::byte> pixels) {
  for (std::size_t at = 0; at < pixels.size(); at += 2) {
    std::uint16_t value = 0;
    std::memcpy(&value, &pixels[at], 2);
    value = value == 0 || value == UINT16_MAX ? UINT16_MAX : 65536 - value;
    std::memcpy(&pixels[at], &value, 2);
  }
}

}  // namespace

ImageFile open_his(const fs::path& path) {
  const File file = File::open(path);
  const auto field = [&](int offset) {
    return std::int64_t{value_at<std::uint16_t>(file, offset)};
  };
  constexpr int header_bytes = 68;
  if (field(0) != 0x7000 || field(2) != header_bytes) {
    throw damaged_file(path, "it does not begin as a HIS image does");
  }
  const StackSize size{field(16) - field(12) + 1, field(18) - field(14) + 1, field(20)};
  const SourcePointer stored = raw_source(path, size, {Scalar::u16}, {header_bytes + field(10)});
  const auto read = [stored](int view, RowRange rows, std::span<std::byte> out) {
    stored->read(view, rows, out);
    invert_his(out);
  };
  return centred_image(file_source(path, stored->layout(), Access::rows, read),
                       {elekta_panel_mm / size.columns, elekta_panel_mm / size.rows});
}

/// As Plastimatch writes it: the top row first, unlike other programs, and always little-endian.
ImageFile open_pfm(const fs::path& path) {
  const std::string start = File::open(path).read_up_to(0, 100);
  const std::vector<std::string_view> words = split(start, " \r\n");
  if (words.size() < 4 || words[0] != "Pf") {
    throw damaged_file(path, "it does not begin as a grey PFM image does");
  }
  const std::size_t offset = start.find('\n', words[3].data() - start.data()) + 1;
  const auto side = [&](int word) { return side_of(parse_number(words[word]).value_or(0)); };
  return {raw_source(path, {side(1), side(2)}, {Scalar::f32}, {static_cast<std::int64_t>(offset)})};
}

ImageFile open_vgi(const fs::path& path) {
  const KeyValues keys(path);
  std::vector<double> size = keys.numbers("file1/Size");
  size.resize(3);
  const std::string type = keys.lower_text("file1/Datatype");
  const bool is_signed = type.starts_with("signed");
  const double bits = keys.required_number("file1/BitsPerElement");
  const Scalar scalar = type == "float" ? Scalar::f32
                        : bits == 8     ? (is_signed ? Scalar::i8 : Scalar::u8)
                        : bits == 16    ? (is_signed ? Scalar::i16 : Scalar::u16)
                                        : (is_signed ? Scalar::i32 : Scalar::u32);
  // The stated folder is that of the machine that wrote it.
  const std::string name = keys.text("file1/Name");
  const fs::path data = folder_of(path) / to_path(name.substr(name.find_last_of("/\\") + 1));
  const SourcePointer stored =
      raw_source(data, {side_of(size[0]), side_of(size[1]), side_of(size[2])}, {scalar},
                 {side_of(keys.number("file1/SkipHeader").value_or(0))});

  std::vector<double> spacing = keys.numbers("geometry/resolution");
  spacing.resize(3, 1);
  const std::optional<Grid> exact = grid_from_numbers(keys.numbers("description/grid_mm"));
  ImageFile image{rescaled(stored, keys.number("description/rescale_slope").value_or(1),
                           keys.number("description/rescale_intercept").value_or(0)),
                  exact.value_or(Grid{.spacing = {spacing[0], spacing[1], spacing[2]}}),
                  exact.has_value(), keys.text("description/value_unit")};
  const std::string unit = keys.text("geometry/unit");
  if (!exact) convert_lengths(image, path, {unit, unit, unit});
  return image;
}

}  // namespace feldspar
