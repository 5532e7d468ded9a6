#include <windows.h>
// The rest of the system's headers need that one first.
#include <psapi.h>

#include <algorithm>

#include "recon/base/os/file.h"
#include "recon/base/os/nvidia_libraries.h"
#include "recon/base/os/system.h"

namespace feldspar {

std::int64_t available_host_bytes() {
  MEMORYSTATUSEX memory{.dwLength = sizeof(memory)};
  GlobalMemoryStatusEx(&memory);
  // The second is what this process may still commit; Windows promises no more than it has.
  return static_cast<std::int64_t>(std::min(memory.ullAvailPhys, memory.ullAvailPageFile));
}

std::int64_t peak_host_bytes() {
  PROCESS_MEMORY_COUNTERS counters{};
  GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof(counters));
  return static_cast<std::int64_t>(counters.PeakWorkingSetSize);
}

void* map_pages(std::size_t bytes) {
  return VirtualAlloc(nullptr, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

void populate_pages(void* memory, std::size_t bytes) {
  // Unlike on Linux, a read already gives a page memory of its own.
  constexpr std::size_t page = 4096;
  const auto* first = static_cast<const volatile char*>(memory);
  for (std::size_t at = 0; at < bytes; at += page) {
    [[maybe_unused]] const char touched = first[at];
  }
}

void unmap_pages(void* memory, std::size_t /*bytes*/) { VirtualFree(memory, 0, MEM_RELEASE); }

void release_free_memory() { HeapCompact(GetProcessHeap(), 0); }

void* open_library(const std::string& name) { return LoadLibraryW(to_path(name).c_str()); }

void* find_symbol(void* library, const char* name) {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), name));
}

std::string cuda_driver_library() { return "nvcuda.dll"; }
std::string nvml_library() { return "nvml.dll"; }
std::string cufft_library(int major_version) {
  return "cufft64_" + std::to_string(major_version) + ".dll";
}

bool standard_error_is_terminal() {
  // A console obeys escape sequences only when asked to.
  const HANDLE console = GetStdHandle(STD_ERROR_HANDLE);
  DWORD mode = 0;
  return GetConsoleMode(console, &mode) &&
         SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

}  // namespace feldspar
