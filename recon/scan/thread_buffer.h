#pragma once

#include <cstddef>
#include <memory>
#include <span>

namespace feldspar {

/// Uninitialised memory for the length of a scope. Each thread reuses its own, which is then in its
/// cache and costs no page faults; what does not fit there comes from the heap.
class ThreadBuffer {
 public:
  explicit ThreadBuffer(std::size_t bytes);
  ~ThreadBuffer();
  ThreadBuffer(const ThreadBuffer&) = delete;
  ThreadBuffer& operator=(const ThreadBuffer&) = delete;

  std::span<std::byte> bytes() const { return bytes_; }
  std::span<float> floats() const {
    return {reinterpret_cast<float*>(bytes_.data()), bytes_.size() / sizeof(float)};
  }

 private:
  struct alignas(64) CacheLine {
    std::byte bytes[64];
  };

  std::size_t used_before_;
  std::unique_ptr<CacheLine[]> own_;
  std::span<std::byte> bytes_;
};

}  // namespace feldspar
