#pragma once

#include <cstddef>
#include <memory>
#include <span>

namespace feldspar {

/// Zeroed memory straight from the system, in huge pages where it has them. A page costs nothing
/// until it is touched, so the threads that fill a volume also share its page faults.
class LargeBuffer {
 public:
  LargeBuffer() = default;
  explicit LargeBuffer(std::size_t bytes);

  std::size_t bytes() const { return memory_ ? memory_.get_deleter().bytes : 0; }

  template <typename T>
  std::span<T> as() {
    return {static_cast<T*>(memory_.get()), bytes() / sizeof(T)};
  }
  template <typename T>
  std::span<const T> as() const {
    return {static_cast<const T*>(memory_.get()), bytes() / sizeof(T)};
  }

 private:
  struct Release {
    std::size_t bytes;
    void operator()(void* memory) const;
  };
  std::unique_ptr<void, Release> memory_;
};

}  // namespace feldspar
