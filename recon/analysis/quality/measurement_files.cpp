#include "recon/analysis/quality/measurement_files.h"

#include <algorithm>

#include "recon/io/input_file.h"

namespace feldspar {

fs::path measurements_path_for(const fs::path& volume) {
  return without_final_slash(volume) += ".measurements.json";
}

void export_measurements(const fs::path& file, const VolumeSource& volume,
                         std::span<const Measurement> measurements) {
  replace_file(file, measurements_csv(volume, measurements));
  if (std::ranges::count(measurements, Shape::profile, &Measurement::shape) == 0) return;
  replace_file(fs::path(file).replace_extension(".profiles.csv"),
               profiles_csv(volume, measurements));
}

}  // namespace feldspar
