#include "tests/faults/injection.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <new>
#include <numeric>
#include <random>

namespace feldspar::testing {
namespace {

std::atomic<Call> armed = Call::none;
std::atomic<std::int64_t> calls_seen = 0;
std::atomic<std::int64_t> failing_number = 0;
std::atomic<std::int64_t> heap_blocks = 0;
std::atomic<std::int64_t> mapped_bytes = 0;

// The standard library and the JSON library make smaller allocations where nothing may be thrown.
constexpr std::size_t least_failing_bytes = 1024;

int failure(int error_number) {
  errno = error_number;
  return -1;
}

}  // namespace

Injection::Injection(Call kind, std::int64_t number) {
  calls_seen = 0;
  failing_number = number;
  armed = kind;
}

Injection::~Injection() { armed = Call::none; }

std::int64_t Injection::calls() { return calls_seen; }

bool fails_now(Call kind) { return armed == kind && calls_seen++ == failing_number; }

std::vector<std::int64_t> numbers_to_try(std::int64_t calls) {
  std::vector<std::int64_t> numbers(calls);
  std::iota(numbers.begin(), numbers.end(), 0);
  if (std::getenv("FELDSPAR_ALL_FAULTS") != nullptr) return numbers;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same cases every time.
  std::ranges::shuffle(numbers, random);
  numbers.resize(std::min<std::int64_t>(calls, 12));
  return numbers;
}

Holdings holdings() {
  const std::int64_t files = std::ranges::distance(std::filesystem::directory_iterator("/dev/fd"));
  return {heap_blocks, mapped_bytes, files};
}

}  // namespace feldspar::testing

using namespace feldspar::testing;

void* operator new(std::size_t bytes) {
  if (bytes >= least_failing_bytes && fails_now(Call::allocation)) throw std::bad_alloc();
  void* memory = std::malloc(std::max<std::size_t>(bytes, 1));
  if (memory == nullptr) throw std::bad_alloc();
  ++heap_blocks;
  return memory;
}

void operator delete(void* memory) noexcept {
  if (memory != nullptr) --heap_blocks;
  std::free(memory);
}

void operator delete(void* memory, std::size_t /*bytes*/) noexcept { operator delete(memory); }

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker's names.
extern "C" {

decltype(mmap) __real_mmap;
decltype(munmap) __real_munmap;
decltype(pread) __real_pread;
decltype(pwrite) __real_pwrite;
decltype(fdatasync) __real_fdatasync;
decltype(ftruncate) __real_ftruncate;

void* __wrap_mmap(void* at, size_t bytes, int access, int flags, int file, off_t offset) {
  if (fails_now(Call::allocation)) return MAP_FAILED;
  mapped_bytes += static_cast<std::int64_t>(bytes);
  return __real_mmap(at, bytes, access, flags, file, offset);
}

int __wrap_munmap(void* at, size_t bytes) {
  mapped_bytes -= static_cast<std::int64_t>(bytes);
  return __real_munmap(at, bytes);
}

ssize_t __wrap_pread(int file, void* to, size_t bytes, off_t offset) {
  return fails_now(Call::read) ? failure(EIO) : __real_pread(file, to, bytes, offset);
}

ssize_t __wrap_pwrite(int file, const void* from, size_t bytes, off_t offset) {
  if (!fails_now(Call::write)) return __real_pwrite(file, from, bytes, offset);
  // A disk that fills takes what still fits.
  __real_pwrite(file, from, bytes / 2, offset);
  return failure(ENOSPC);
}

int __wrap_fdatasync(int file) {
  return fails_now(Call::write) ? failure(EIO) : __real_fdatasync(file);
}

int __wrap_ftruncate(int file, off_t bytes) {
  return fails_now(Call::write) ? failure(ENOSPC) : __real_ftruncate(file, bytes);
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
