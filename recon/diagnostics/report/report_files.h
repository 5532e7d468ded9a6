#pragma once

#include <filesystem>

#include "recon/diagnostics/report/run_report.h"

namespace feldspar {

/// The version of the stored formats. Readers ignore keys that they do not know, so a new key needs
/// no new version.
inline constexpr int profile_format_version = 1;

std::string report_json(const RunReport& report);
/// `name` is for messages.
RunReport report_from_json(std::string_view text, const std::string& name);
/// The stage table, in plain numbers.
std::string report_csv(const RunReport& report);
/// The timeline and sensors in the Trace Event Format, which ui.perfetto.dev opens.
std::string report_trace(const RunReport& report);

/// CSV for a name that ends in .csv, a trace for .trace.json, and else the whole report as JSON.
void save_report(const RunReport& report, const std::filesystem::path& path);
/// Throws now, before a long run, if save_report() would have no folder to write to.
void check_report_path(const std::filesystem::path& path);
RunReport load_report(const std::filesystem::path& path);

std::string ceilings_json(const Ceilings& ceilings);
/// Nothing is measured if the text cannot be read.
Ceilings ceilings_from_json(std::string_view text);

}  // namespace feldspar
