#pragma once

#include "recon/diagnostics/report/figures.h"
#include "recon/diagnostics/report/stages.h"

namespace feldspar {

/// Such as "2.31 s on NVIDIA H100: 1024 views of 1024 x 1024 into 1.07 Gvoxel, 2 slabs".
std::string run_summary(const RunReport& report);
/// How much of the wall time the stages cover, and the peak memory.
std::string totals_text(const Profile& profile);

/// The headings of the stage table, and a row's cells under them.
std::vector<std::string> stage_headings();
std::vector<std::string> stage_cells(const StageRow& row);

std::string findings_text(const Findings& findings);

/// The summary, the stage table and the findings, for a terminal.
std::string report_text(const RunReport& report);

}  // namespace feldspar
