#include "recon/analysis/quality/measurement_files.h"

#include <algorithm>

#include "recon/io/input_file.h"

namespace feldspar {

namespace {

SideFile profiles_beside(const fs::path& file) {
  return {fs::path(file).replace_extension(".profiles.csv"), "name,distance_mm,value"};
}

}  // namespace

fs::path measurements_path_for(const fs::path& volume) {
  return without_final_slash(volume) += ".measurements.json";
}

std::vector<SideFile> side_files_of_export(const fs::path& file,
                                           std::span<const Measurement> measurements) {
  if (file.empty() || std::ranges::count(measurements, Shape::profile, &Measurement::shape) == 0)
    return {};
  return {profiles_beside(file)};
}

void export_measurements(const fs::path& file, const VolumeSource& volume,
                         std::span<const Measurement> measurements) {
  const std::vector<SideFile> sides = side_files_of_export(file, measurements);
  check_outputs({file}, sides, {});
  const std::string table = measurements_csv(volume, measurements);
  profiles_beside(file).remove_stale();
  replace_file(file, table);
  for (const SideFile& side : sides) replace_file(side.path, profiles_csv(volume, measurements));
}

}  // namespace feldspar
