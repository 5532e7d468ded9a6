// The finest level of an OME-Zarr volume as Feldspar writes it.
#include <zstd.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "recon/io/images/image_file.h"
#include "recon/io/images/pixel_runs.h"
#include "recon/io/text/key_values.h"

namespace feldspar {
namespace {

std::int64_t count_in(const nlohmann::json& number) {
  return static_cast<std::int64_t>(std::clamp(number.get<double>(), 0.0, 1e9));
}

struct Chunks {
  fs::path folder;
  std::int64_t side = 0;
  SampleFormat format;
};

/// Chunk by chunk, so that each is opened once.
void read_chunk_runs(const Chunks& chunks, int view, std::span<const PixelRun> runs,
                     std::span<float> out) {
  const std::int64_t side = chunks.side;
  using Piece = std::pair<std::int64_t, std::span<float>>;  // Its place in the chunk, and in `out`.
  std::map<std::pair<std::int64_t, std::int64_t>, std::vector<Piece>> pieces;
  for (const PixelRun& run : runs) {
    for (std::int64_t column = run.first; column < run.first + run.count;) {
      const std::int64_t count = std::min(side - column % side, run.first + run.count - column);
      const std::int64_t place = (view % side * side + run.row % side) * side + column % side;
      pieces[{run.row / side, column / side}].emplace_back(place, out.first(count));
      out = out.subspan(count);
      column += count;
    }
  }
  for (const auto& [chunk, list] : pieces) {
    const File file =
        File::open(chunks.folder / fmt::format("{}/{}/{}", view / side, chunk.first, chunk.second));
    for (const auto& [place, values] : list) {
      read_values(file, place * chunks.format.pixel_bytes(), chunks.format, values);
    }
  }
}

void unpack_chunk(const fs::path& path, std::span<std::byte> samples) {
  const File file = File::open(path);
  std::vector<std::byte> frame(
      std::min<std::size_t>(file.size(), ZSTD_compressBound(samples.size())));
  file.read_at(0, frame);
  if (ZSTD_decompress(samples.data(), samples.size(), frame.data(), frame.size()) != samples.size())
    throw bad_file(path, "is a damaged chunk", "Copy the volume again, or write it anew.");
}

/// A row of chunks at a time, so that each slice's part of it is stored in one piece.
void unpack_level(const Chunks& chunks, StackSize size, const Store& store) {
  const std::int64_t side = chunks.side, bytes = chunks.format.pixel_bytes();
  const std::int64_t row_bytes = size.columns * bytes;
  std::vector<std::byte> chunk(side * side * side * bytes), band;
  for (std::int64_t front = 0; front < size.views; front += side) {
    for (std::int64_t top = 0; top < size.rows; top += side) {
      const std::int64_t slices = std::min(side, size.views - front),
                         rows = std::min(side, size.rows - top);
      band.resize(slices * rows * row_bytes);
      for (std::int64_t left = 0; left < size.columns; left += side) {
        unpack_chunk(chunks.folder / fmt::format("{}/{}/{}", front / side, top / side, left / side),
                     chunk);
        for (std::int64_t line = 0; line < slices * rows; ++line) {
          std::copy_n(&chunk[(line / rows * side + line % rows) * side * bytes],
                      std::min(side, size.columns - left) * bytes,
                      &band[line * row_bytes + left * bytes]);
        }
      }
      for (std::int64_t k = 0; k < slices; ++k) {
        store(((front + k) * size.rows + top) * row_bytes,
              std::span(band).subspan(k * rows * row_bytes, rows * row_bytes));
      }
    }
  }
}

SourcePointer level_source(const fs::path& folder, const nlohmann::json& array) {
  const std::map<std::string, Scalar> scalars{
      {"<f4", Scalar::f32}, {"|u1", Scalar::u8}, {"<u2", Scalar::u16}, {"<i2", Scalar::i16}};
  const SampleFormat format{scalars.at(array.at("dtype"))};
  const nlohmann::json& shape = array.at("shape");
  const StackSize size{count_in(shape.at(2)), count_in(shape.at(1)), count_in(shape.at(0))};
  const StackLayout layout = checked_layout(folder, size, format.scalar);
  const std::int64_t side = std::clamp<std::int64_t>(count_in(array.at("chunks").at(0)), 1, 256);
  if (!array.at("compressor").is_null())
    return unpacking_source(folder, size, format,
                            std::bind_front(unpack_level, Chunks{folder, side, format}, size));
  const std::int64_t bytes = format.pixel_bytes();

  const auto read = [=](int view, RowRange rows, std::span<std::byte> out) {
    std::vector<std::byte> plane(side * side * bytes);
    for (std::int64_t top = rows.first / side * side; top < rows.end(); top += side) {
      for (std::int64_t left = 0; left < layout.columns; left += side) {
        File::open(folder / fmt::format("{}/{}/{}", view / side, top / side, left / side))
            .read_at(view % side * std::ssize(plane), plane);
        const std::int64_t end = std::min<std::int64_t>(top + side, rows.end());
        for (std::int64_t row = std::max<std::int64_t>(top, rows.first); row < end; ++row) {
          const std::size_t width = pixel_bytes(layout.type);
          decode_pixels(&plane[(row - top) * side * bytes], format,
                        out.subspan((row - rows.first) * layout.row_bytes() + left * width,
                                    std::min(side, layout.columns - left) * width));
        }
      }
    }
  };
  return with_runs(file_source(folder, layout, Access::rows, read),
                   std::bind_front(read_chunk_runs, Chunks{folder, side, format}));
}

}  // namespace

ImageFile open_zarr(const fs::path& path) {
  const auto refusal = [&] {
    return bad_file(path, "is not an OME-Zarr volume as Feldspar writes it",
                    "Convert it to MetaImage, NRRD or TIFF.");
  };
  if (!fs::exists(path)) throw bad_file(path, "does not exist", "Check the name.");
  if (!fs::exists(path / ".zattrs") || !fs::exists(path / "0/.zarray")) throw refusal();
  try {
    const nlohmann::json own =
        nlohmann::json::parse(shallow(path, read_text(path / ".zattrs"))).at("feldspar");
    const auto array = nlohmann::json::parse(shallow(path, read_text(path / "0/.zarray")));
    const nlohmann::json& compressor = array.at("compressor");
    if (own.at("format_version") != 1 || !(compressor.is_null() || compressor.at("id") == "zstd"))
      throw refusal();
    const KeyValues grid(path, "grid=" + own.at("grid_mm").get<std::string>());
    return {rescaled(level_source(path / "0", array), own.at("rescale_slope"),
                     own.at("rescale_intercept")),
            grid_from_numbers(grid.numbers("grid")), true, own.value("value_unit", "")};
  } catch (const nlohmann::json::exception&) {
    throw refusal();
  } catch (const std::out_of_range&) {
    throw refusal();
  }
}

}  // namespace feldspar
