#include "recon/scan/thread_buffer.h"

namespace feldspar {
namespace {

// Only the pages that are touched take memory.
constexpr std::size_t bytes_per_thread = 6 << 20;

thread_local std::size_t lines_in_use = 0;

}  // namespace

ThreadBuffer::ThreadBuffer(std::size_t bytes) : used_before_(lines_in_use) {
  constexpr std::size_t room = bytes_per_thread / sizeof(CacheLine);
  const std::size_t lines = bytes / sizeof(CacheLine) + 1;
  if (lines > room - lines_in_use) {
    own_ = std::make_unique_for_overwrite<CacheLine[]>(lines);
    bytes_ = {reinterpret_cast<std::byte*>(own_.get()), bytes};
    return;
  }
  thread_local const auto stack = std::make_unique_for_overwrite<CacheLine[]>(room);
  bytes_ = {reinterpret_cast<std::byte*>(&stack[lines_in_use]), bytes};
  lines_in_use += lines;
}

ThreadBuffer::~ThreadBuffer() { lines_in_use = used_before_; }

}  // namespace feldspar
