#pragma once

#include "recon/base/large_buffer.h"
#include "recon/scan/projection_source.h"

namespace feldspar {

/// Projections in host memory, zero at first.
class MemorySource final : public ProjectionSource {
 public:
  explicit MemorySource(const StackLayout& layout);

  /// One view's pixels; Pixel is the type that the layout names.
  template <typename Pixel>
  std::span<Pixel> pixels(int view) {
    const std::size_t count = static_cast<std::size_t>(layout_.columns) * layout_.rows;
    return buffer_.as<Pixel>().subspan(view * count, count);
  }

  StackLayout layout() const override { return layout_; }
  Access access() const override { return Access::memory; }
  void read(int view, RowRange rows, std::span<std::byte> out) const override;
  std::string name(int view) const override;

 private:
  StackLayout layout_;
  LargeBuffer buffer_;
};

}  // namespace feldspar
