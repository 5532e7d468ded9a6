#include "recon/cuda/device/handles.h"

#include <atomic>

#include "recon/cuda/device/device_query.h"

namespace feldspar {
namespace {

std::atomic<bool> pinning_failed = false;

}  // namespace

bool pinning_has_failed() { return pinning_failed; }

void DeviceBuffer::resize(std::size_t bytes) {
  if (bytes == bytes_) return;
  memory_.reset();
  bytes_ = 0;
  if (bytes == 0) return;
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes), "allocating GPU memory");
  memory_.reset(memory);
  bytes_ = bytes;
}

void PinnedBuffer::reserve(std::size_t bytes) {
  if (bytes <= memory_.bytes()) return;
  pinned_.reset();
  memory_ = {};
  // In huge pages, it is pinned several times as fast as memory that the driver allocates.
  memory_ = LargeBuffer(bytes);
  void* const start = memory_.as<std::byte>().data();
  const cudaError_t status = cudaHostRegister(start, bytes, cudaHostRegisterDefault);
  if (status == cudaErrorMemoryAllocation || status == cudaErrorOperatingSystem ||
      status == cudaErrorNotSupported) {
    // The next launch check would otherwise report it.
    static_cast<void>(cudaGetLastError());
    pinning_failed = true;
  } else {
    check(status, "pinning host memory");
    pinned_.reset(start);
  }
}

Stream::Stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
  stream_.reset(stream);
}

Event::Event(unsigned flags) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, flags), "creating an event");
  event_.reset(event);
}

void Event::record(cudaStream_t stream) const {
  check(cudaEventRecord(event_.get(), stream), "recording an event");
}

void Event::hold_back(cudaStream_t stream) const {
  check(cudaStreamWaitEvent(stream, event_.get()), "ordering streams");
}

bool Event::has_passed() const {
  const cudaError_t status = cudaEventQuery(event_.get());
  if (status == cudaErrorNotReady) return false;
  check(status, "running kernels");
  return true;
}

double Event::seconds_since(const Event& earlier) const {
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, earlier.event_.get(), event_.get()), "reading a timer");
  return milliseconds / 1e3;
}

LayeredTexture::LayeredTexture(int columns, int rows, int layers, int channels) {
  const cudaChannelFormatDesc format{32, channels == 2 ? 32 : 0, 0, 0, cudaChannelFormatKindFloat};
  const cudaExtent extent{static_cast<std::size_t>(columns), static_cast<std::size_t>(rows),
                          static_cast<std::size_t>(layers)};
  cudaArray_t array = nullptr;
  check(cudaMalloc3DArray(&array, &format, extent, cudaArrayLayered | cudaArraySurfaceLoadStore),
        "allocating a texture");
  array_.reset(array);

  cudaResourceDesc resource{.resType = cudaResourceTypeArray};
  resource.res.array.array = array;
  const cudaTextureDesc sampling{
      .addressMode = {cudaAddressModeBorder, cudaAddressModeBorder, cudaAddressModeBorder},
      .filterMode = cudaFilterModeLinear};
  check(cudaCreateTextureObject(&texture_.handle, &resource, &sampling, nullptr),
        "creating a texture");
  check(cudaCreateSurfaceObject(&surface_.handle, &resource), "creating a surface");
}

int device_attribute(cudaDeviceAttr attribute) {
  int device = 0;
  check(cudaGetDevice(&device), "querying the card");
  int value = 0;
  check(cudaDeviceGetAttribute(&value, attribute, device), "querying the card");
  return value;
}

}  // namespace feldspar
