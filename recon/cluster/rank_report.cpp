#include "recon/cluster/rank_report.h"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "recon/base/recorder.h"
#include "recon/diagnostics/report/report_files.h"

namespace feldspar {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RowCounts, read, not_finite, not_positive)

namespace {

// The totals still count every span.
constexpr std::size_t most_spans = 200'000;

void add_totals(Profile& whole, const Profile& part) {
  for (const StageTotal& total : part.stages) whole.row(total.stage, total.filter).add(total);
  whole.peak_host_bytes = std::max(whole.peak_host_bytes, part.peak_host_bytes);
  whole.gpu_bytes = std::max(whole.gpu_bytes, part.gpu_bytes);
}

void add_lanes(Profile& whole, std::span<const Span> spans, int rank, double later_s) {
  for (Span span : spans) {
    span.lane += fmt::format(", rank {}", rank);
    span.start_s = std::max(0.0, span.start_s + later_s);
    whole.spans.push_back(std::move(span));
  }
}

/// Such as "3 × NVIDIA H100 + 1 × NVIDIA A100".
std::string devices_text(const std::map<std::string, int>& devices) {
  std::vector<std::string> parts;
  parts.reserve(devices.size());
  for (const auto& [name, count] : devices) parts.push_back(fmt::format("{} × {}", count, name));
  return fmt::format("{}", fmt::join(parts, " + "));
}

}  // namespace

nlohmann::json rank_report(const Profile& profile, const PixelCounts& pixels) {
  return {{"profile", report_json({.profile = profile})}, {"pixels", pixels.rows}};
}

RankReport read_rank_report(const nlohmann::json& message) {
  RankReport report{.began_s = now_s()};
  report.profile = report_from_json(message.at("profile").get<std::string>(), "A rank's").profile;
  message.at("pixels").get_to(report.pixels.rows);
  report.began_s -= report.profile.wall_s;
  return report;
}

void merge_reports(Profile& profile, PixelCounts pixels,
                   const std::map<int, RankReport>& followers) {
  const double began_s = now_s() - profile.wall_s;
  const auto share = [&](const std::vector<Span>& spans) {
    return std::span(spans).first(std::min(spans.size(), most_spans / (followers.size() + 1)));
  };
  std::erase_if(profile.notes, [](const Note& note) { return note.id == repair_note_id; });
  const Notes own_notes = profile.notes;
  std::map<std::string, int> devices{{profile.device, 1}};
  add_lanes(profile, share(std::exchange(profile.spans, {})), 0, 0);
  for (const auto& [rank, report] : followers) {
    add_totals(profile, report.profile);
    add_lanes(profile, share(report.profile.spans), rank, report.began_s - began_s);
    pixels.merge(report.pixels);
    ++devices[report.profile.device];
    for (Note note : report.profile.notes) {
      if (note.id == repair_note_id || std::ranges::count(own_notes, note) > 0) continue;
      note.message = fmt::format("Rank {}: {}", rank, note.message);
      profile.notes.push_back(std::move(note));
    }
  }
  profile.device = devices_text(devices);
  // Findings hold threads against this one computer's processor, which would mislead.
  profile.threads = 0;
  if (const std::optional<Note> note = repair_note(pixels)) profile.notes.push_back(*note);
}

}  // namespace feldspar
