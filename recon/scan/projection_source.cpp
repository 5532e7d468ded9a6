#include "recon/scan/projection_source.h"

#include <algorithm>
#include <cstdint>

namespace feldspar {

Image read_rows(const ProjectionSource& source, int view, RowRange rows) {
  const StackLayout layout = source.layout();
  Image image{layout.columns, rows.count,
              std::vector<float>(static_cast<std::size_t>(layout.columns) * rows.count)};
  if (layout.type == PixelType::f32) {
    source.read(view, rows, std::as_writable_bytes(std::span(image.pixels)));
  } else {
    std::vector<std::uint16_t> stored(image.pixels.size());
    source.read(view, rows, std::as_writable_bytes(std::span(stored)));
    std::ranges::copy(stored, image.pixels.begin());
  }
  return image;
}

Image read_image(const ProjectionSource& source, int view) {
  return read_rows(source, view, {0, source.layout().rows});
}

}  // namespace feldspar
