#include "recon/preprocess/steps/reduced_sources.h"

#include <cstring>
#include <ranges>

namespace feldspar {
namespace {

class BlockSource final : public SourceFilter {
 public:
  BlockSource(SharedSource source, const PixelBlocks& blocks)
      : SourceFilter(std::move(source), blocks.width * blocks.height > 1 ? "bin" : "crop"),
        blocks_(blocks) {}

  StackLayout layout() const override {
    StackLayout layout = stored();
    layout.columns = blocks_.columns;
    layout.rows = blocks_.rows;
    if (bins()) layout.type = PixelType::f32;
    return layout;
  }

  void filter(int view, RowRange rows, std::span<std::byte> out) const override {
    const RowRange wanted{blocks_.first_row + rows.first * blocks_.height,
                          rows.count * blocks_.height};
    const std::size_t bytes = stored().row_bytes() * wanted.count;
    const auto buffer = std::make_unique_for_overwrite<std::byte[]>(bytes);
    const std::span whole(buffer.get(), bytes);
    source().read(view, wanted, whole);
    if (bins()) {
      with_pixels(stored().type, whole, [&](auto pixels) { bin(pixels, as_pixels<float>(out)); });
      return;
    }
    const std::size_t row_bytes = layout().row_bytes();
    const std::size_t skipped = blocks_.first_column * pixel_bytes(stored().type);
    for (int row = 0; row < rows.count; ++row) {
      std::memcpy(&out[row * row_bytes], &whole[row * stored().row_bytes() + skipped], row_bytes);
    }
  }

 private:
  bool bins() const { return blocks_.width * blocks_.height > 1; }

  template <typename Pixel>
  void bin(std::span<Pixel> pixels, std::span<float> out) const {
    std::vector<float> sums(static_cast<std::size_t>(blocks_.columns) * blocks_.width);
    const float share = 1.0F / static_cast<float>(blocks_.width * blocks_.height);
    std::size_t next_row = blocks_.first_column;
    for (std::size_t first = 0; first < out.size(); first += blocks_.columns) {
      std::ranges::fill(sums, 0.0F);
      for (int row = 0; row < blocks_.height; ++row, next_row += stored().columns) {
        for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += pixels[next_row + i];
      }
      auto next = sums.begin();
      for (float& mean : out.subspan(first, blocks_.columns)) {
        float sum = 0;
        for (int i = 0; i < blocks_.width; ++i) sum += *next++;
        mean = sum * share;
      }
    }
  }

  PixelBlocks blocks_;
};

class ViewSelection final : public SourceFilter {
 public:
  ViewSelection(SharedSource source, std::vector<int> views)
      : SourceFilter(std::move(source)), views_(std::move(views)) {}

  StackLayout layout() const override {
    StackLayout layout = stored();
    layout.views = static_cast<int>(views_.size());
    return layout;
  }
  std::string name(int view) const override { return source().name(views_[view]); }
  void filter(int view, RowRange rows, std::span<std::byte> out) const override {
    source().read(views_[view], rows, out);
  }

 private:
  std::vector<int> views_;
};

}  // namespace

SharedSource in_blocks(SharedSource source, const PixelBlocks& blocks) {
  if (!source) return nullptr;
  const StackLayout layout = source->layout();
  if (blocks.columns == layout.columns && blocks.rows == layout.rows) return source;
  return std::make_shared<BlockSource>(std::move(source), blocks);
}

SharedSource with_views(SharedSource source, std::vector<int> views) {
  if (std::ranges::equal(views, std::views::iota(0, source->layout().views))) return source;
  return std::make_shared<ViewSelection>(std::move(source), std::move(views));
}

}  // namespace feldspar
