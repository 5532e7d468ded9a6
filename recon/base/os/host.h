#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

// What the operating system says of this computer. Whatever it does not say is empty or 0.
namespace feldspar {

std::string operating_system_name();
std::string processor_name();
/// Whether or not this process may use them.
int online_processors();
bool nvidia_card_fitted();
int process_id();

struct HostMemory {
  std::int64_t total_bytes = 0;
  std::int64_t available_bytes = 0;
  std::int64_t swap_bytes = 0;
  std::int64_t swap_used_bytes = 0;
};

HostMemory host_memory();

/// The counters only grow, so subtract two readings.
struct ProcessUsage {
  double cpu_s = 0;
  std::int64_t major_faults = 0;  ///< Pages that had to be fetched from swap or from a mapped file.
  std::int64_t swapped_in_bytes = 0;  ///< By the whole system.
  std::int64_t resident_bytes = 0;    ///< Not a counter.
};

ProcessUsage process_usage();

/// How long this process's living threads have been ready to run and have had no processor.
double processor_wait_s();

/// Such as "ext4" or "nfs4", for the path or its nearest existing parent.
std::string file_system_type(const std::filesystem::path& path);

/// Writes the file's pages to the disk and drops them from the cache, so that a read meets the
/// disk.
void evict_from_cache(const std::filesystem::path& path);

/// Where this user's history and measurements are kept. It may not exist yet.
std::filesystem::path state_folder();

/// The names of this user and this computer, for keeping them out of reports.
std::vector<std::string> personal_names();

}  // namespace feldspar
