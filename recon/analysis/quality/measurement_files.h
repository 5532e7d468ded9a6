#pragma once

#include <filesystem>

#include "recon/analysis/quality/measurement.h"
#include "recon/io/writers/outputs.h"

namespace feldspar {

/// Where a volume's measurements are kept: "bone.mha" has "bone.mha.measurements.json".
std::filesystem::path measurements_path_for(const std::filesystem::path& volume);

std::vector<Measurement> load_measurements(const std::filesystem::path& file);
void save_measurements(const std::filesystem::path& file,
                       std::span<const Measurement> measurements);

std::vector<SideFile> side_files_of_export(const std::filesystem::path& file,
                                           std::span<const Measurement> measurements);

/// Writes the table to `file`, and the profiles, if there are any, to "NAME.profiles.csv".
void export_measurements(const std::filesystem::path& file, const VolumeSource& volume,
                         std::span<const Measurement> measurements);

}  // namespace feldspar
