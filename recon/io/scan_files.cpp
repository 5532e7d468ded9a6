#include "recon/io/scan_files.h"

#include "recon/io/images/sources.h"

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

}  // namespace feldspar
