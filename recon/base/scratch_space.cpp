#include "recon/base/scratch_space.h"

#include "recon/base/os/file.h"
#include "recon/base/os/host.h"

namespace feldspar {
namespace {

bool suits(const fs::path& folder, std::int64_t bytes) {
  try {
    if (file_system_type(folder) == "tmpfs") return false;
    fs::create_directories(folder);
    File::temporary(folder);
    return std::cmp_less_equal(bytes, fs::space(folder).available);
  } catch (const std::runtime_error&) {
    return false;
  }
}

}  // namespace

std::optional<fs::path> scratch_folder(std::int64_t bytes) {
  std::error_code none;
  for (const fs::path& folder : {fs::temp_directory_path(none), state_folder()}) {
    if (suits(folder, bytes)) return folder;
  }
  return std::nullopt;
}

}  // namespace feldspar
