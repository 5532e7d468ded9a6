#pragma once

#include "recon/diagnostics/checkup.h"
#include "recon/diagnostics/report/history.h"

namespace feldspar {

/// One JSON file to send for help: the checkup and the latest runs. It holds no pixel, no path, and
/// no name of a file, a user or the computer.
void save_support_report(const Checkup& checkup, const History& history,
                         const std::filesystem::path& path);

/// Blanks out paths, and each of `names` where it stands as a word.
std::string redacted(std::string_view text, const std::vector<std::string>& names);

std::string support_json(const Checkup& checkup, const std::vector<RunReport>& runs);

}  // namespace feldspar
