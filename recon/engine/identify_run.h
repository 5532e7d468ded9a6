#pragma once

#include "recon/preprocess/survey.h"
#include "recon/volume/run_identity.h"

namespace feldspar {

/// Files count by their names, sizes and times of change; reading them all would take too long.
RunIdentity identify_run(const Scan& scan, const Job& job, const Survey& survey);

/// The image files of a scan, and the other files that it was opened with.
std::vector<std::filesystem::path> input_files(const Scan& scan, const Options& options);

}  // namespace feldspar
