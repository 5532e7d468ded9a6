#pragma once

#include <cstdint>
#include <vector>

// Makes one call of this program fail. The linker sends the system's calls through injection.cpp.
namespace feldspar::testing {

enum class Call { none, allocation, read, write, gpu_allocation, gpu_wait };

/// While it lives, the call of this kind with this number, from 0, fails. -1 only counts.
class Injection {
 public:
  Injection(Call kind, std::int64_t number);
  Injection(const Injection&) = delete;
  Injection& operator=(const Injection&) = delete;
  ~Injection();

  static std::int64_t calls();
};

bool fails_now(Call kind);

/// Every number below `calls` with FELDSPAR_ALL_FAULTS set; else a seeded few.
std::vector<std::int64_t> numbers_to_try(std::int64_t calls);

struct Holdings {
  std::int64_t heap_blocks = 0;
  std::int64_t mapped_bytes = 0;
  std::int64_t open_files = 0;

  bool operator==(const Holdings&) const = default;
};

Holdings holdings();

}  // namespace feldspar::testing
