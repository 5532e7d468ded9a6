#include "recon/scan/memory_source.h"

#include <fmt/format.h>

#include <cstring>

namespace feldspar {

MemorySource::MemorySource(const StackLayout& layout)
    : layout_(layout), buffer_(layout.row_bytes() * layout.rows * layout.views) {}

void MemorySource::read(int view, RowRange rows, std::span<std::byte> out) const {
  const std::size_t first_row = static_cast<std::size_t>(view) * layout_.rows + rows.first;
  std::memcpy(out.data(), &buffer_.as<std::byte>()[first_row * layout_.row_bytes()], out.size());
}

std::string MemorySource::name(int view) const { return fmt::format("view {}", view); }

}  // namespace feldspar
