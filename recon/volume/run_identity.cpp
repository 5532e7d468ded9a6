#include "recon/volume/run_identity.h"

#include <fmt/ranges.h>

#include <chrono>
#include <set>

namespace feldspar {
namespace {

constexpr std::string_view digest_mark = "digest ";

}  // namespace

std::string changed_traits(const std::map<std::string, std::string>& before,
                           const std::map<std::string, std::string>& now) {
  std::set<std::string> names;
  for (const auto* traits : {&before, &now}) {
    for (const auto& [name, value] : *traits) names.insert(name);
  }
  std::vector<std::string> changes;
  for (const std::string& name : names) {
    const std::string old_value = before.contains(name) ? before.at(name) : "the default";
    const std::string new_value = now.contains(name) ? now.at(name) : "the default";
    if (old_value == new_value) continue;
    changes.push_back(old_value.starts_with(digest_mark) || new_value.starts_with(digest_mark)
                          ? fmt::format("the {} changed", name)
                          : fmt::format("{} was {} and is now {}", name, old_value, new_value));
  }
  return fmt::format("{}", fmt::join(changes, "; "));
}

std::string stamp_of(const std::filesystem::path& path) {
  namespace fs = std::filesystem;
  using namespace std::chrono;
  std::error_code absent;
  const fs::file_time_type changed = fs::last_write_time(path, absent);
  if (absent) return {};
  return fmt::format(
      "{} {}", fs::is_directory(path, absent) ? 0 : fs::file_size(path, absent),
      duration_cast<microseconds>(clock_cast<system_clock>(changed).time_since_epoch()).count());
}

std::string digest_of(std::string_view bytes) {
  // FNV-1a. Digests are stored, and std::hash may change with the compiler.
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001B3;
  return fmt::format("{}{:016x}", digest_mark, hash);
}

}  // namespace feldspar
