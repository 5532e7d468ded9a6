// On SMB every lock keeps others from reading the bytes under it, and flock() locks them all. Here
// a local file only claims to be on SMB, and the tests ask which bytes are locked.

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/file.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "recon/base/os/file.h"
#include "tests/support/scratch_folder.h"

namespace {

bool on_smb = false;

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker's names.
extern "C" {

decltype(fstatfs) __real_fstatfs;

int __wrap_fstatfs(int file, struct statfs* system) {
  const int status = __real_fstatfs(file, system);
  if (on_smb) system->f_type = 0xFE534D42;
  return status;
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace feldspar::testing {
namespace {

bool contents_are_locked(const std::filesystem::path& path) {
  const int file = open(path.c_str(), O_RDONLY);
  struct flock range{.l_type = F_RDLCK, .l_whence = SEEK_SET, .l_len = off_t{1} << 40};
  const bool locked = fcntl(file, F_OFD_SETLK, &range) != 0 || flock(file, LOCK_SH | LOCK_NB) != 0;
  close(file);
  return locked;
}

TEST(Smb, ALockKeepsOutOtherRunsAndLetsFollowersRead) {
  const ScratchFolder folder;
  const std::filesystem::path journal = folder / "journal";
  on_smb = true;
  {
    const File leader = File::open_for_writing(journal);
    EXPECT_TRUE(leader.try_lock());
    EXPECT_FALSE(contents_are_locked(journal));
    EXPECT_FALSE(File::open(journal).try_lock());
    EXPECT_FALSE(File::open_for_writing(journal).try_lock());
  }
  EXPECT_TRUE(File::open(journal).try_lock());
  EXPECT_TRUE(File::open_for_writing(journal).try_lock());
  on_smb = false;
}

}  // namespace
}  // namespace feldspar::testing
