#include <fcntl.h>
#include <fmt/format.h>
#include <pwd.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "recon/base/os/control_groups.h"
#include "recon/base/os/host.h"
#include "recon/base/os/system.h"
#include "recon/base/text.h"

namespace feldspar {
namespace {

/// The rest of the first line that starts with `key`.
std::string line_after(const std::filesystem::path& path, std::string_view key = {}) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with(key)) continue;
    const std::size_t first = line.find_first_not_of(" \t:=\"", key.size());
    if (first == std::string::npos) break;
    return line.substr(first, line.find_last_not_of('"') + 1 - first);
  }
  return {};
}

std::int64_t number_after(const std::filesystem::path& path, std::string_view key) {
  std::int64_t number = 0;
  std::istringstream(line_after(path, key)) >> number;
  return number;
}

double seconds(const timeval& time) { return time.tv_sec + time.tv_usec * 1e-6; }

/// The kernel's mount table writes a space as \040.
std::filesystem::path mount_point(std::string text) {
  for (std::size_t at = 0; (at = text.find("\\040", at)) != std::string::npos;) {
    text.replace(at, 4, " ");
  }
  return text;
}

}  // namespace

std::string operating_system_name() {
  utsname system{};
  uname(&system);
  return std::string(trimmed(fmt::format("{} ({} {})", line_after("/etc/os-release", "PRETTY_NAME"),
                                         system.sysname, system.release)));
}

std::string processor_name() { return line_after("/proc/cpuinfo", "model name"); }

int online_processors() { return static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN)); }

bool nvidia_card_fitted() {
  std::error_code error;
  const std::filesystem::directory_iterator devices("/sys/bus/pci/devices", error);
  return std::any_of(begin(devices), end(devices), [](const auto& device) {
    const bool display_controller = line_after(device.path() / "class").starts_with("0x03");
    return display_controller && line_after(device.path() / "vendor") == "0x10de";
  });
}

int process_id() { return getpid(); }

HostMemory host_memory() {
  struct sysinfo system{};
  sysinfo(&system);
  const auto bytes = [&](unsigned long units) {
    return static_cast<std::int64_t>(units * system.mem_unit);
  };
  return {.total_bytes = std::min(bytes(system.totalram), group_limits().memory_bytes),
          .available_bytes = available_host_bytes(),
          .swap_bytes = bytes(system.totalswap),
          .swap_used_bytes = bytes(system.totalswap - system.freeswap)};
}

ProcessUsage process_usage() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return {.cpu_s = seconds(usage.ru_utime) + seconds(usage.ru_stime),
          .major_faults = usage.ru_majflt,
          .swapped_in_bytes = number_after("/proc/vmstat", "pswpin") * sysconf(_SC_PAGESIZE),
          .resident_bytes = number_after("/proc/self/status", "VmRSS") * 1024};
}

double processor_wait_s() {
  double wait_s = 0;
  std::error_code error;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task", error)) {
    double running_ns = 0, waiting_ns = 0;
    std::ifstream(thread.path() / "schedstat") >> running_ns >> waiting_ns;
    wait_s += 1e-9 * waiting_ns;
  }
  return wait_s;
}

std::string file_system_type(const std::filesystem::path& path) {
  std::error_code error;
  const auto target = weakly_canonical(absolute(path, error), error);
  std::ifstream mounts("/proc/self/mounts");
  std::string found;
  std::size_t longest = 0;
  for (std::string device, folder, type, rest;
       mounts >> device >> folder >> type && std::getline(mounts, rest);) {
    const std::filesystem::path root = mount_point(folder);
    const bool holds_target = std::ranges::mismatch(root, target).in1 == root.end();
    if (holds_target && folder.size() >= longest) {
      longest = folder.size();
      found = type;
    }
  }
  return found;
}

void evict_from_cache(const std::filesystem::path& path) {
  const int descriptor = open(path.c_str(), O_RDWR | O_CLOEXEC);
  if (descriptor < 0) return;
  fdatasync(descriptor);
  posix_fadvise(descriptor, 0, 0, POSIX_FADV_DONTNEED);
  close(descriptor);
}

std::filesystem::path state_folder() {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return std::filesystem::path(value ? value : "");
  };
  if (const auto state = variable("XDG_STATE_HOME"); state.is_absolute()) return state / "feldspar";
  if (const auto home = variable("HOME"); home.is_absolute()) return home / ".local/state/feldspar";
  return fmt::format("/tmp/feldspar-{}", getuid());
}

std::vector<std::string> personal_names() {
  utsname system{};
  uname(&system);
  std::vector<std::string> names{system.nodename};
  if (const passwd* user = getpwuid(getuid())) {
    names.emplace_back(user->pw_name);
    for (const std::string_view word : split(user->pw_gecos, ", ")) names.emplace_back(word);
  }
  return names;
}

}  // namespace feldspar
