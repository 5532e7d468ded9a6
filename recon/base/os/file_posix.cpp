#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "recon/base/os/file_errors.h"

namespace feldspar {
namespace {

bool is_on_smb(int descriptor) {
  constexpr unsigned cifs_magic = 0xFF534D42;
  constexpr unsigned smb2_magic = 0xFE534D42;
  struct statfs system{};
  return ::fstatfs(descriptor, &system) == 0 &&
         (system.f_type == cifs_magic || system.f_type == smb2_magic);
}

}  // namespace

bool means_disk_is_full(int error_number) {
  return error_number == ENOSPC || error_number == EDQUOT || error_number == EFBIG;
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

File File::open(const std::filesystem::path& path) {
  File file(-1, path, ErrorKind::input);
  // Without O_NONBLOCK, opening a named pipe would wait for ever.
  file.descriptor_ = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file.descriptor_ < 0) file.fail("open", errno);
  return file;
}

File File::open_for_writing(const std::filesystem::path& path) {
  File file(-1, path, ErrorKind::output);
  file.descriptor_ = ::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
  if (file.descriptor_ < 0) file.fail("create", errno);
  return file;
}

File File::temporary(const std::filesystem::path& folder) {
  File file(-1, folder / "feldspar-XXXXXX", ErrorKind::machine);
  std::string name = file.path_.native();
  file.descriptor_ = ::mkostemp(name.data(), O_CLOEXEC);
  if (file.descriptor_ < 0) file.fail("create", errno);
  ::unlink(name.c_str());
  return file;
}

std::int64_t File::size() const {
  struct stat status{};
  if (::fstat(descriptor_, &status) != 0) fail("read", errno);
  return status.st_size;
}

void File::read_at(std::int64_t offset, std::span<std::byte> out) const {
  while (!out.empty()) {
    const ssize_t count = ::pread(descriptor_, out.data(), out.size(), offset);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail("read", errno);
    if (count == 0) throw truncated_file(kind_, *this);
    offset += count;
    out = out.subspan(count);
  }
}

void File::write_at(std::int64_t offset, std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::pwrite(descriptor_, bytes.data(), bytes.size(), offset);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail("write", errno);
    offset += count;
    bytes = bytes.subspan(count);
  }
}

void File::resize(std::int64_t bytes) const {
  if (::ftruncate(descriptor_, bytes) != 0) fail("write", errno);
  // Not posix_fallocate(), which writes to every block where the file system has no such call.
  if (bytes > 0 && ::fallocate(descriptor_, 0, 0, bytes) != 0 &&
      (errno == ENOSPC || errno == EDQUOT)) {
    fail("write", errno);
  }
}

void File::flush() const {
  // EINVAL: this file system has nothing to flush.
  if (::fdatasync(descriptor_) != 0 && errno != EINVAL) fail("write", errno);
}

bool File::try_lock() const {
  // Some network file systems have no locks, which must not keep anyone from writing.
  if (!is_on_smb(descriptor_))
    return ::flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
  // There a lock keeps others from reading its bytes, and flock() takes them all. So it is on one
  // that no file reaches, the same as on Windows.
  const bool writable = (::fcntl(descriptor_, F_GETFL) & O_ACCMODE) != O_RDONLY;
  struct flock byte{.l_type = static_cast<short>(writable ? F_WRLCK : F_RDLCK),
                    .l_whence = SEEK_SET,
                    .l_start = off_t{1} << 62,
                    .l_len = 1};
  return ::fcntl(descriptor_, F_OFD_SETLK, &byte) == 0 || (errno != EAGAIN && errno != EACCES);
}

bool File::still_at_path() const {
  struct stat held{};
  struct stat named{};
  return ::fstat(descriptor_, &held) == 0 && ::stat(path_.c_str(), &named) == 0 &&
         held.st_dev == named.st_dev && held.st_ino == named.st_ino;
}

void flush_folder(const std::filesystem::path& folder) {
  // One may be allowed to write to a folder but not to read it, and many shares refuse the call.
  const int descriptor = ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return;
  ::fsync(descriptor);
  ::close(descriptor);
}

}  // namespace feldspar
