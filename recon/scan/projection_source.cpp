#include "recon/scan/projection_source.h"

#include <algorithm>
#include <cstdint>

#include "recon/scan/thread_buffer.h"

namespace feldspar {
namespace {

void read_floats(const ProjectionSource& source, int view, RowRange rows, std::span<float> out) {
  if (source.layout().type == PixelType::f32) {
    source.read(view, rows, std::as_writable_bytes(out));
    return;
  }
  const ThreadBuffer stored(out.size() * sizeof(std::uint16_t));
  source.read(view, rows, stored.bytes());
  std::copy_n(reinterpret_cast<const std::uint16_t*>(stored.bytes().data()), out.size(),
              out.begin());
}

}  // namespace

Image read_rows(const ProjectionSource& source, int view, RowRange rows) {
  const int columns = source.layout().columns;
  Image image{columns, rows.count,
              std::vector<float>(static_cast<std::size_t>(columns) * rows.count)};
  read_floats(source, view, rows, image.pixels);
  return image;
}

Image read_chosen_rows(const ProjectionSource& source, int view, std::span<const int> rows) {
  const std::size_t columns = source.layout().columns;
  const Image whole = source.access() == Access::whole_images ? read_image(source, view) : Image{};
  Image image{static_cast<int>(columns), static_cast<int>(rows.size()),
              std::vector<float>(columns * rows.size())};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::span out = std::span(image.pixels).subspan(i * columns, columns);
    if (whole.empty()) {
      read_floats(source, view, {rows[i], 1}, out);
    } else {
      std::copy_n(&whole.pixels[rows[i] * columns], columns, out.begin());
    }
  }
  return image;
}

Image read_image(const ProjectionSource& source, int view) {
  return read_rows(source, view, {0, source.layout().rows});
}

}  // namespace feldspar
