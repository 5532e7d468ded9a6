#include <dlfcn.h>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <optional>

#include "recon/base/os/control_groups.h"
#include "recon/base/os/nvidia_libraries.h"
#include "recon/base/os/system.h"

namespace feldspar {
namespace {

/// The number after `key` in a kernel table.
std::optional<std::int64_t> kernel_value(const std::string& path, std::string_view key) {
  std::ifstream file(path);
  for (std::string word; file >> word && word != key;) {
  }
  std::int64_t value = 0;
  return file >> value ? std::optional(value) : std::nullopt;
}

}  // namespace

std::int64_t available_host_bytes() {
  const std::int64_t free = kernel_value("/proc/meminfo", "MemAvailable:").value_or(0) * 1024;
  return std::min(free, group_limits().available_bytes);
}

std::int64_t peak_host_bytes() {
  return kernel_value("/proc/self/status", "VmHWM:").value_or(0) * 1024;
}

void* map_pages(std::size_t bytes) {
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) return nullptr;
  madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

void populate_pages(void* memory, std::size_t bytes) {
  constexpr int populate_write = 23;  // MADV_POPULATE_WRITE; kernels before 5.14 ignore the hint.
  madvise(memory, bytes, populate_write);
}

void unmap_pages(void* memory, std::size_t bytes) { munmap(memory, bytes); }

void release_free_memory() { malloc_trim(0); }

void* open_library(const std::string& name) { return dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL); }

void* find_symbol(void* library, const char* name) { return dlsym(library, name); }

std::string cuda_driver_library() { return "libcuda.so.1"; }
std::string nvml_library() { return "libnvidia-ml.so.1"; }
std::string cufft_library(int major_version) {
  return "libcufft.so." + std::to_string(major_version);
}

bool standard_error_is_terminal() { return isatty(STDERR_FILENO) == 1; }

}  // namespace feldspar
