#include "recon/scan/turned.h"

#include <cstring>

#include "recon/scan/source_filter.h"

namespace feldspar {
namespace {

class TurnedSource final : public SourceFilter {
 public:
  explicit TurnedSource(SharedSource source) : SourceFilter(std::move(source), "turn") {}

  StackLayout layout() const override {
    StackLayout layout = stored();
    std::swap(layout.columns, layout.rows);
    return layout;
  }
  Access access() const override { return Access::whole_images; }

  void filter(int view, RowRange rows, std::span<std::byte> out) const override {
    std::vector<std::byte> image(stored().row_bytes() * stored().rows);
    source().read(view, {0, stored().rows}, image);
    (stored().type == PixelType::u16 ? turn<2> : turn<4>)(stored(), image.data(), rows, out.data());
  }

 private:
  template <std::size_t PixelBytes>
  static void turn(const StackLayout& stored, const std::byte* image, RowRange rows,
                   std::byte* out) {
    for (int row = rows.first; row < rows.end(); ++row) {
      const std::byte* from = image + (stored.columns - 1 - row) * PixelBytes;
      for (int column = 0; column < stored.rows; ++column, out += PixelBytes) {
        std::memcpy(out, from + column * stored.row_bytes(), PixelBytes);
      }
    }
  }
};

}  // namespace

bool axis_lies_along_rows(const Geometry& geometry) {
  if (geometry.views.empty()) return false;
  const View& view = geometry.views.front();
  return std::abs(normalised(view.column_step).z) > std::abs(normalised(view.row_step).z);
}

Geometry turned(const Geometry& geometry) {
  Geometry result = geometry;
  std::swap(result.columns, result.rows);
  for (View& view : result.views) {
    std::swap(view.column_step, view.row_step);
    view.row_step = -view.row_step;
  }
  return result;
}

std::shared_ptr<const ProjectionSource> turned(std::shared_ptr<const ProjectionSource> source) {
  return source ? std::make_shared<TurnedSource>(std::move(source)) : nullptr;
}

}  // namespace feldspar
