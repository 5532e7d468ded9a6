// Linked into the packaged programs only. Fontconfig cannot look beside a program by itself.

#include <cstdlib>
#include <filesystem>

namespace {

[[gnu::constructor]] void use_packaged_fonts() {
  std::error_code error;
  const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe", error);
  const std::filesystem::path settings =
      program.parent_path().parent_path() / "share/feldspar/fonts/fonts.conf";
  if (std::filesystem::exists(settings, error)) setenv("FONTCONFIG_FILE", settings.c_str(), 0);
}

}  // namespace
