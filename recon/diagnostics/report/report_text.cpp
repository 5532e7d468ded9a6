#include "recon/diagnostics/report/report_text.h"

#include <fmt/format.h>

#include "recon/base/text.h"

namespace feldspar {
namespace {

/// Breaks text between words into indented lines that fit a terminal.
std::string paragraph(std::string_view text, std::size_t indent) {
  constexpr std::size_t width = 100;
  std::string result(indent, ' ');
  std::size_t column = indent;
  for (const std::string_view word : split(text, " \n")) {
    if (column > indent) {
      const bool fits = column + 1 + word.size() <= width;
      result += fits ? " " : '\n' + std::string(indent, ' ');
      column = fits ? column + 1 : indent;
    }
    result += word;
    column += word.size();
  }
  return result + '\n';
}

std::string memory_text(std::int64_t bytes) { return bytes > 0 ? bytes_text(bytes) : ""; }

}  // namespace

std::string totals_text(const Profile& profile) {
  if (profile.wall_s <= 0) return {};
  const double accounted = 1 - wall_shares(profile).unaccounted_s / profile.wall_s;
  std::string text = fmt::format("The stages account for {} of the wall time. Peak memory: {} host",
                                 percent_text(accounted), bytes_text(profile.peak_host_bytes));
  if (profile.gpu_bytes > 0) text += fmt::format(", {} GPU", bytes_text(profile.gpu_bytes));
  return text + ".\n";
}

std::string run_summary(const RunReport& report) {
  const Profile& profile = report.profile;
  const Workload& work = profile.workload;
  std::string text = seconds_text(profile.wall_s);
  if (report.on_gpu()) {
    text += " on " + (profile.device.empty() ? "the GPU" : profile.device);
  } else if (profile.threads > 0) {
    text += fmt::format(" on {} of a {}", count_text(profile.threads, "thread"),
                        profile.device.empty() ? "CPU" : profile.device);
  } else if (!profile.device.empty()) {
    text += " on " + profile.device;
  }
  if (work.views > 0) {
    text += fmt::format(": {} views of {} x {} into {}, {}", work.views, work.columns, work.rows,
                        rate_text(work.voxels, "voxel"), count_text(work.slabs, "slab"));
  }
  return profile.error.empty() ? text : text + " (not finished)";
}

std::vector<std::string> stage_headings() {
  return {"Stage",      "Calls",      "Busy",        "Share",
          "Throughput", "Of ceiling", "Host memory", "GPU memory"};
}

std::vector<std::string> stage_cells(const StageRow& row) {
  const std::string ceiling =
      row.ceiling_share
          ? fmt::format("{} of {}", percent_text(*row.ceiling_share), row.ceiling_name)
          : "";
  return {row.detail.starts_with("fused") ? row.name + " (fused)" : row.name,
          std::to_string(row.total.calls),
          seconds_text(row.total.busy_s),
          row.stage ? percent_text(row.wall_share) : "",
          row.rate ? rate_text(*row.rate, row.rate_unit) : "",
          ceiling,
          memory_text(row.total.host_bytes),
          memory_text(row.total.gpu_bytes)};
}

std::string findings_text(const Findings& findings) {
  std::string text;
  for (const Finding& finding : findings) {
    const std::string cost =
        finding.lost_s >= 0.05 ? fmt::format(", about {} lost", seconds_text(finding.lost_s)) : "";
    text += paragraph(fmt::format("[{}: {}{}] {}", gravity_name(finding.severity), finding.id, cost,
                                  finding.message),
                      0);
    if (!finding.evidence.empty()) text += paragraph(finding.evidence, 4);
    if (!finding.remedy.empty()) text += paragraph("Remedy: " + finding.remedy, 4);
  }
  return text;
}

std::string report_text(const RunReport& report) {
  TextRows rows{stage_headings()};
  for (const StageRow& row : stage_rows(report)) rows.push_back(stage_cells(row));
  return run_summary(report) + '\n' + columns_text(rows, "lrrrrrrr") + totals_text(report.profile) +
         findings_text(report.findings);
}

}  // namespace feldspar
