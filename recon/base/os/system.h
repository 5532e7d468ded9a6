#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

// System calls stay behind this header and file.h; each has one source file per system.
namespace feldspar {

/// Memory that can be taken without swapping, within the container's limit if there is one.
std::int64_t available_host_bytes();
std::int64_t peak_host_bytes();

/// Zeroed pages; null if there is no memory.
void* map_pages(std::size_t bytes);
/// Makes the system back these pages now. Other threads may be writing to them.
void populate_pages(void* memory, std::size_t bytes);
void unmap_pages(void* memory, std::size_t bytes);
/// Gives the system what the allocator has kept of freed memory.
void release_free_memory();

/// Loads a shared library for the life of the process; null if that fails.
void* open_library(const std::string& name);
void* find_symbol(void* library, const char* name);

bool standard_error_is_terminal();

/// Starts this program again with other arguments, waits, and returns its exit status.
int run_this_program(std::vector<std::string> arguments);

}  // namespace feldspar
