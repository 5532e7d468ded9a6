#pragma once

// Owners of CUDA resources. Freeing is not checked: it fails only after an error that has already
// been thrown.

#include <memory>
#include <span>

#include "recon/base/large_buffer.h"
#include "recon/cuda/device/check.h"

namespace feldspar {

template <auto Release>
struct Releaser {
  template <typename Handle>
  void operator()(Handle* handle) const {
    static_cast<void>(Release(handle));
  }
};

class DeviceBuffer {
 public:
  /// Keeps the memory if the size is the same; the contents are undefined either way.
  void resize(std::size_t bytes);
  std::size_t bytes() const { return bytes_; }

  template <typename T>
  T* as() const {
    return static_cast<T*>(memory_.get());
  }

  /// Null for no values.
  template <typename T>
  const T* assign(std::span<const T> values, cudaStream_t stream) {
    resize(values.size_bytes());
    if (values.empty()) return nullptr;
    check(cudaMemcpyAsync(as<T>(), values.data(), bytes_, cudaMemcpyHostToDevice, stream),
          "uploading a table");
    return as<T>();
  }

 private:
  std::unique_ptr<void, Releaser<cudaFree>> memory_;
  std::size_t bytes_ = 0;
};

/// Host memory for transfers. It is pageable if the driver will pin no more, as is common under
/// WSL; transfers then hold up the thread that starts them, and are otherwise the same.
class PinnedBuffer {
 public:
  /// Pinning is slow, so the buffer never shrinks.
  void reserve(std::size_t bytes);

  template <typename T>
  std::span<T> as() const {
    return memory_.as<T>();
  }

 private:
  mutable LargeBuffer memory_;
  std::unique_ptr<void, Releaser<cudaHostUnregister>> pinned_;
};

class Stream {
 public:
  Stream();
  operator cudaStream_t() const { return stream_.get(); }
  void finish(const char* doing) const { check(cudaStreamSynchronize(*this), doing); }

 private:
  std::unique_ptr<CUstream_st, Releaser<cudaStreamDestroy>> stream_;
};

class Event {
 public:
  /// By default a waiting thread sleeps, and leaves its core to the readers.
  explicit Event(unsigned flags = cudaEventDisableTiming | cudaEventBlockingSync);

  void record(cudaStream_t stream) const;
  /// Work added to `stream` from now on waits for the last record().
  void hold_back(cudaStream_t stream) const;
  void wait(const char* doing) const { check(cudaEventSynchronize(event_.get()), doing); }
  bool has_passed() const;
  /// Both must have passed, and have been made with timing.
  double seconds_since(const Event& earlier) const;

 private:
  std::unique_ptr<CUevent_st, Releaser<cudaEventDestroy>> event_;
};

/// A stack of float images, written as a surface and read with bilinear filtering and zero borders.
class LayeredTexture {
 public:
  LayeredTexture(int columns, int rows, int layers, int channels = 1);

  cudaTextureObject_t texture() const { return texture_.handle; }
  cudaSurfaceObject_t surface() const { return surface_.handle; }

 private:
  template <auto Destroy>
  struct Object {
    unsigned long long handle = 0;

    Object() = default;
    Object(const Object&) = delete;
    Object& operator=(const Object&) = delete;
    ~Object() {
      if (handle != 0) static_cast<void>(Destroy(handle));
    }
  };

  std::unique_ptr<cudaArray, Releaser<cudaFreeArray>> array_;
  Object<cudaDestroyTextureObject> texture_;
  Object<cudaDestroySurfaceObject> surface_;
};

/// Of the current device.
int device_attribute(cudaDeviceAttr attribute);

constexpr unsigned blocks_for(std::int64_t items, int per_block) {
  return static_cast<unsigned>((items + per_block - 1) / per_block);
}

}  // namespace feldspar
