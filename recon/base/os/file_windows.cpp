#include <windows.h>

#include <algorithm>
#include <atomic>
#include <optional>
#include <tuple>

#include "recon/base/os/file_errors.h"

namespace feldspar {
namespace {

// As on POSIX, an open file may be opened again, renamed and removed.
constexpr DWORD share_everything = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
constexpr DWORD read_and_write = GENERIC_READ | GENERIC_WRITE;
constexpr std::size_t most_bytes_a_call = 1 << 26;

// Only 32 bits of a handle count, and INVALID_HANDLE_VALUE is -1.
HANDLE handle_of(int descriptor) { return LongToHandle(descriptor); }

/// Overlapped, since the system would otherwise let one thread use the file at a time.
int open_handle(const std::filesystem::path& path, DWORD access, DWORD creation, DWORD flags = 0) {
  return HandleToLong(CreateFileW(path.c_str(), access, share_everything, nullptr, creation,
                                  FILE_FLAG_OVERLAPPED | flags, nullptr));
}

int last_error() { return static_cast<int>(GetLastError()); }

/// One overlapped call at a position, which is waited for.
class Request {
 public:
  Request(HANDLE file, std::int64_t offset) : file_(file) {
    place_.Offset = static_cast<DWORD>(offset);
    place_.OffsetHigh = static_cast<DWORD>(offset >> 32);
    place_.hEvent = CreateEventW(nullptr, TRUE, FALSE, nullptr);
  }
  Request(const Request&) = delete;
  Request& operator=(const Request&) = delete;
  ~Request() { CloseHandle(place_.hEvent); }

  OVERLAPPED* place() { return &place_; }

  /// The bytes moved by the call that returned `done`; empty if it failed, with last_error() set.
  std::optional<DWORD> finish(BOOL done) {
    if (!done && GetLastError() != ERROR_IO_PENDING) return std::nullopt;
    DWORD bytes = 0;
    if (!GetOverlappedResult(file_, &place_, &bytes, TRUE)) return std::nullopt;
    return bytes;
  }

 private:
  HANDLE file_;
  OVERLAPPED place_{};
};

DWORD one_call_of(std::size_t bytes) {
  return static_cast<DWORD>(std::min(bytes, most_bytes_a_call));
}

std::optional<std::tuple<DWORD, DWORD, DWORD>> identity_of(int descriptor) {
  BY_HANDLE_FILE_INFORMATION facts{};
  if (!GetFileInformationByHandle(handle_of(descriptor), &facts)) return std::nullopt;
  return std::tuple(facts.dwVolumeSerialNumber, facts.nFileIndexHigh, facts.nFileIndexLow);
}

}  // namespace

bool means_disk_is_full(int error_number) {
  return error_number == ERROR_DISK_FULL || error_number == ERROR_HANDLE_DISK_FULL ||
         error_number == ERROR_DISK_QUOTA_EXCEEDED || error_number == ERROR_FILE_TOO_LARGE;
}

File::~File() {
  if (descriptor_ != -1) CloseHandle(handle_of(descriptor_));
}

File File::open(const std::filesystem::path& path) {
  File file(-1, path, ErrorKind::input);
  file.descriptor_ = open_handle(path, GENERIC_READ, OPEN_EXISTING);
  if (file.descriptor_ == -1) file.fail("open", last_error());
  return file;
}

File File::open_for_writing(const std::filesystem::path& path) {
  File file(-1, path, ErrorKind::output);
  file.descriptor_ = open_handle(path, read_and_write, OPEN_ALWAYS, FILE_FLAG_OPEN_REPARSE_POINT);
  if (file.descriptor_ == -1) file.fail("create", last_error());
  return file;
}

File File::temporary(const std::filesystem::path& folder) {
  static std::atomic<int> calls;
  while (true) {
    const std::string name =
        "feldspar-" + std::to_string(GetCurrentProcessId()) + '-' + std::to_string(calls++);
    File file(-1, folder / name, ErrorKind::machine);
    file.descriptor_ = open_handle(file.path_, read_and_write, CREATE_NEW,
                                   FILE_FLAG_DELETE_ON_CLOSE | FILE_ATTRIBUTE_HIDDEN);
    if (file.descriptor_ != -1) return file;
    if (last_error() != ERROR_FILE_EXISTS) file.fail("create", last_error());
  }
}

std::int64_t File::size() const {
  LARGE_INTEGER bytes{};
  if (!GetFileSizeEx(handle_of(descriptor_), &bytes)) fail("read", last_error());
  return bytes.QuadPart;
}

void File::read_at(std::int64_t offset, std::span<std::byte> out) const {
  const HANDLE file = handle_of(descriptor_);
  while (!out.empty()) {
    Request request(file, offset);
    const std::optional<DWORD> count = request.finish(
        ReadFile(file, out.data(), one_call_of(out.size()), nullptr, request.place()));
    if (!count && last_error() != ERROR_HANDLE_EOF) fail("read", last_error());
    if (count.value_or(0) == 0) throw truncated_file(kind_, *this);
    offset += *count;
    out = out.subspan(*count);
  }
}

void File::write_at(std::int64_t offset, std::span<const std::byte> bytes) const {
  const HANDLE file = handle_of(descriptor_);
  while (!bytes.empty()) {
    Request request(file, offset);
    const std::optional<DWORD> count = request.finish(
        WriteFile(file, bytes.data(), one_call_of(bytes.size()), nullptr, request.place()));
    if (!count) fail("write", last_error());
    offset += *count;
    bytes = bytes.subspan(*count);
  }
}

void File::resize(std::int64_t bytes) const {
  FILE_END_OF_FILE_INFO end{};
  end.EndOfFile.QuadPart = bytes;
  if (!SetFileInformationByHandle(handle_of(descriptor_), FileEndOfFileInfo, &end, sizeof(end))) {
    fail("write", last_error());
  }
}

void File::flush() const {
  if (FlushFileBuffers(handle_of(descriptor_))) return;
  // Some shares have nothing to flush.
  const int error = last_error();
  if (error != ERROR_INVALID_FUNCTION && error != ERROR_NOT_SUPPORTED) fail("write", error);
}

bool File::try_lock() const {
  // A lock keeps others from reading its bytes, so it is on one that no file reaches.
  constexpr std::int64_t beyond_any_end = std::int64_t{1} << 62;
  const HANDLE file = handle_of(descriptor_);
  Request request(file, beyond_any_end);
  constexpr DWORD at_once = LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY;
  // Some network file systems have no locks, which must not keep anyone from writing.
  return request.finish(LockFileEx(file, at_once, 0, 1, 0, request.place())) ||
         last_error() != ERROR_LOCK_VIOLATION;
}

bool File::still_at_path() const {
  const File named(open_handle(path_, FILE_READ_ATTRIBUTES, OPEN_EXISTING), {}, kind_);
  if (named.descriptor_ == -1) return false;
  const auto held = identity_of(descriptor_);
  return held && held == identity_of(named.descriptor_);
}

void flush_folder(const std::filesystem::path& folder) {
  const int descriptor =
      open_handle(folder, GENERIC_WRITE, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
  if (descriptor == -1) return;
  FlushFileBuffers(handle_of(descriptor));
  CloseHandle(handle_of(descriptor));
}

}  // namespace feldspar
