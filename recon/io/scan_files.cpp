#include "recon/io/scan_files.h"

#include <fmt/ranges.h>

#include "recon/io/images/sources.h"
#include "recon/volume/run_identity.h"

namespace feldspar {

NamedFiles files_by_role(const Scan& scan) {
  NamedFiles files;
  const auto add = [&](const char* role, const SourcePointer& source) {
    if (source) files[role] = files_of(*source);
  };
  add("image files", scan.projections);
  add("flat fields", scan.flats);
  add("flat fields after the scan", scan.late_flats);
  add("dark fields", scan.darks);
  std::error_code absent;
  if (fs::is_regular_file(to_path(scan.path), absent)) files["scan's file"] = {to_path(scan.path)};
  return files;
}

std::vector<fs::path> input_files(const Scan& scan, const Options& options) {
  std::vector<fs::path> files;
  for (const auto& [role, some] : files_by_role(scan)) {
    files.insert(files.end(), some.begin(), some.end());
  }
  for (const std::string& name : scan.other_files) files.push_back(to_path(name));
  for (const std::string& name :
       {options.geometry_file, options.angles_file, options.shifts_file}) {
    if (!name.empty()) files.push_back(to_path(name));
  }
  return files;
}

std::string stamp_of_scan(const fs::path& scan, const fs::path& output_folder) {
  std::vector<std::string> stamps;
  std::error_code unreadable;
  if (!fs::is_directory(scan, unreadable)) return digest_of(stamp_of(scan));
  for (fs::recursive_directory_iterator
           entry(scan, fs::directory_options::skip_permission_denied, unreadable),
       end;
       !unreadable && entry != end; entry.increment(unreadable)) {
    if (!entry->is_directory(unreadable)) {
      stamps.push_back(path_text(entry->path().filename()) + stamp_of(entry->path()));
    } else if (std::error_code absent; fs::equivalent(entry->path(), output_folder, absent)) {
      entry.disable_recursion_pending();
    }
  }
  std::ranges::sort(stamps);
  return digest_of(fmt::format("{}", fmt::join(stamps, "\n")));
}

}  // namespace feldspar
