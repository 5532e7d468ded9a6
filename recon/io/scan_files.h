#pragma once

#include <map>

#include "recon/base/os/file.h"
#include "recon/scan/scan.h"

namespace feldspar {

using NamedFiles = std::map<std::string, std::vector<fs::path>>;

/// By their roles, in words. A role that has no files is left out.
NamedFiles files_by_role(const Scan& scan);

/// Every file that a run reads.
std::vector<fs::path> input_files(const Scan& scan, const Options& options);

/// Changes when a file of the scan is added, removed or written to.
std::string stamp_of_scan(const std::filesystem::path& scan,
                          const std::filesystem::path& output_folder);

}  // namespace feldspar
