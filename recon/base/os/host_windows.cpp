#include <windows.h>
// The rest of the system's headers need that one first.
#include <cfgmgr32.h>
#include <psapi.h>

#include <algorithm>
#include <array>

#include "recon/base/os/file.h"
#include "recon/base/os/host.h"
#include "recon/base/os/system.h"
#include "recon/base/text.h"

namespace feldspar {
namespace {

using Buffer = std::array<wchar_t, 1024>;
constexpr DWORD buffer_letters = std::tuple_size_v<Buffer>;

std::string registry_text(const wchar_t* key, const wchar_t* name) {
  Buffer text{};
  DWORD bytes = sizeof(text);
  RegGetValueW(HKEY_LOCAL_MACHINE, key, name, RRF_RT_REG_SZ, nullptr, text.data(), &bytes);
  return std::string(trimmed(path_text(text.data())));
}

std::filesystem::path variable(const wchar_t* name) {
  std::wstring value(GetEnvironmentVariableW(name, nullptr, 0), L'\0');
  value.resize(GetEnvironmentVariableW(name, value.data(), static_cast<DWORD>(value.size())));
  return value;
}

double seconds(const FILETIME& time) {
  return static_cast<double>(std::uint64_t{time.dwHighDateTime} << 32 | time.dwLowDateTime) * 1e-7;
}

}  // namespace

std::string operating_system_name() {
  // Not its ProductName, which is "Windows 10" on Windows 11 too.
  const wchar_t* key = L"SOFTWARE\\Microsoft\\Windows NT\\CurrentVersion";
  return "Windows (build " + registry_text(key, L"CurrentBuildNumber") + ')';
}

std::string processor_name() {
  return registry_text(L"HARDWARE\\DESCRIPTION\\System\\CentralProcessor\\0",
                       L"ProcessorNameString");
}

int online_processors() { return static_cast<int>(GetActiveProcessorCount(ALL_PROCESSOR_GROUPS)); }

bool nvidia_card_fitted() {
  constexpr ULONG filter = CM_GETIDLIST_FILTER_ENUMERATOR | CM_GETIDLIST_FILTER_PRESENT;
  ULONG letters = 0;
  if (CM_Get_Device_ID_List_SizeW(&letters, L"PCI", filter) != CR_SUCCESS) return false;
  std::wstring devices(letters, L'\0');
  return CM_Get_Device_ID_ListW(L"PCI", devices.data(), letters, filter) == CR_SUCCESS &&
         devices.find(L"VEN_10DE") != std::wstring::npos;
}

int process_id() { return static_cast<int>(GetCurrentProcessId()); }

HostMemory host_memory() {
  MEMORYSTATUSEX memory{.dwLength = sizeof(memory)};
  GlobalMemoryStatusEx(&memory);
  const auto total = static_cast<std::int64_t>(memory.ullTotalPhys);
  const auto with_page_files = static_cast<std::int64_t>(memory.ullTotalPageFile);
  return {.total_bytes = total,
          .available_bytes = available_host_bytes(),
          .swap_bytes = std::max<std::int64_t>(0, with_page_files - total)};
}

ProcessUsage process_usage() {
  FILETIME created{}, ended{}, kernel{}, user{};
  GetProcessTimes(GetCurrentProcess(), &created, &ended, &kernel, &user);
  PROCESS_MEMORY_COUNTERS counters{};
  GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof(counters));
  // Its count of page faults does not tell those that met the disk from the rest.
  return {.cpu_s = seconds(kernel) + seconds(user),
          .resident_bytes = static_cast<std::int64_t>(counters.WorkingSetSize)};
}

double processor_wait_s() { return 0; }

std::string file_system_type(const std::filesystem::path& path) {
  std::error_code ignored;
  Buffer root{};
  if (!GetVolumePathNameW(absolute(path, ignored).c_str(), root.data(), buffer_letters)) return {};
  // A share gives the file system of the server's disk.
  if (GetDriveTypeW(root.data()) == DRIVE_REMOTE) return "smb";
  Buffer name{};
  GetVolumeInformationW(root.data(), nullptr, 0, nullptr, nullptr, nullptr, name.data(),
                        buffer_letters);
  return lower_case(path_text(name.data()));
}

void evict_from_cache(const std::filesystem::path& path) {
  // Opening a file unbuffered writes and drops its cached pages.
  const HANDLE file = CreateFileW(path.c_str(), GENERIC_READ | GENERIC_WRITE,
                                  FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                                  OPEN_EXISTING, FILE_FLAG_NO_BUFFERING, nullptr);
  if (file == INVALID_HANDLE_VALUE) return;
  FlushFileBuffers(file);
  CloseHandle(file);
}

std::filesystem::path state_folder() {
  for (const wchar_t* name : {L"XDG_STATE_HOME", L"LOCALAPPDATA"}) {
    if (const auto folder = variable(name); folder.is_absolute()) return folder / "feldspar";
  }
  std::error_code ignored;
  return std::filesystem::temp_directory_path(ignored) / "feldspar";
}

std::vector<std::string> personal_names() {
  std::vector<std::string> names;
  for (const wchar_t* name : {L"COMPUTERNAME", L"USERNAME", L"USERDOMAIN"}) {
    names.push_back(path_text(variable(name)));
  }
  return names;
}

}  // namespace feldspar
