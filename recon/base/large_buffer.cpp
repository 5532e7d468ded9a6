#include "recon/base/large_buffer.h"

#include "recon/base/error.h"
#include "recon/base/os/system.h"
#include "recon/base/text.h"

namespace feldspar {

LargeBuffer::LargeBuffer(std::size_t bytes)
    : memory_(bytes > 0 ? map_pages(bytes) : nullptr, Release{bytes}) {
  if (bytes > 0 && !memory_) {
    throw machine_error(
        "This computer has no " + bytes_text(static_cast<std::int64_t>(bytes)) + " of free memory.",
        "Close other programs, or choose a smaller volume or a lower --memory-limit.");
  }
}

void LargeBuffer::Release::operator()(void* memory) const { unmap_pages(memory, bytes); }

}  // namespace feldspar
