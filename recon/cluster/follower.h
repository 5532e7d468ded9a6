#pragma once

#include "recon/cluster/team.h"
#include "recon/io/writers/output_options.h"
#include "recon/scan/scan.h"

namespace feldspar {

/// The whole run of a rank other than 0: it reconstructs the slices that it is dealt into the
/// leader's partial file, and then sends its profile.
void follow(Team& team, const Scan& scan, const Options& options, const std::filesystem::path& path,
            const OutputOptions& output);

}  // namespace feldspar
