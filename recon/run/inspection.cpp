#include "recon/run/inspection.h"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "recon/base/error.h"
#include "recon/catalogue/option_table.h"
#include "recon/check/scan_faults.h"

namespace feldspar {
namespace {

using Json = nlohmann::ordered_json;

/// One fact, for people and for scripts.
struct Line {
  const char* key;
  const char* label;
  Json value;
  std::string text = "unknown";
  std::string_view from;
  bool shown = true;
};

template <typename T>
Line line(const char* key, const char* label, const Fact<T>& fact, std::string_view unit = "") {
  if (!fact) return {key, label};
  std::string text;
  if constexpr (std::is_arithmetic_v<T>) {
    text = fmt::format("{:.7g}", static_cast<double>(fact->value));
  } else if constexpr (std::is_same_v<T, std::string>) {
    text = fact->value;
  } else {
    text = fmt::format("{:.7g} × {:.7g}", 1.0 * fact->value[0], 1.0 * fact->value[1]);
  }
  return {key, label, fact->value, text.append(unit), provenance_name(fact->from)};
}

/// The word that the flag of that name takes for it.
template <typename Choice>
Fact<std::string> named(const Fact<Choice>& fact, std::string_view option) {
  if (!fact) return std::nullopt;
  const std::string_view word = find_option(option)->choices.at(static_cast<int>(fact->value));
  return Sourced<std::string>{std::string(word), fact->from};
}

Fact<std::string> path_fact(const ScanFacts& facts) {
  if (!facts.path) return std::nullopt;
  return Sourced<std::string>{std::string(path_name(facts.path->value))};
}

std::vector<Line> lines_of(const Scan& scan, const ScanFacts& facts) {
  Fact<double> step;
  Fact<double> arc;
  if (const std::optional<double> step_deg = angle_step_deg(facts)) {
    step = {*step_deg, facts.angles_deg->from};
    arc = {*arc_deg(facts), facts.angles_deg->from};
  }
  const auto count = [](const std::shared_ptr<const ProjectionSource>& images) {
    return Fact<int>({images ? images->layout().views : 0});
  };
  std::vector lines{
      line("beam", "Beam", named(facts.beam, "beam")),
      line("source_to_axis_mm", "Source to axis", facts.source_to_axis_mm, " mm"),
      line("source_to_detector_mm", "Source to detector", facts.source_to_detector_mm, " mm"),
      line("pixel_mm", "Pixel pitch", facts.pixel_mm, " mm"),
      line("detector_pixels", "Detector", facts.detector_pixels, " pixels"),
      line("views", "Views", facts.views),
      line("angle_step_deg", "Angle step", step, "°"),
      line("arc_deg", "Arc", arc, "°"),
      line("axis_offset_px", "Axis offset", facts.axis_offset_px, " pixels"),
      line("central_row_px", "Central row", facts.central_row_px),
      line("tilt_deg", "Detector tilt", facts.tilt_deg, "°"),
      line("slant_deg", "Detector slant", facts.slant_deg, "°"),
      line("input_kind", "Pixel values", named(facts.input_kind, "input-kind")),
      line("i0", "Open-beam level", facts.i0),
      line("flats", "Flat fields", count(scan.flats)),
      line("darks", "Dark fields", count(scan.darks))};
  // Most scans have none of these.
  const auto add = [&](const char* key, const char* label, const auto& fact,
                       const char* unit = "") {
    lines.push_back(line(key, label, fact, unit));
    lines.back().shown = fact.has_value();
  };
  add("trajectory", "Trajectory", path_fact(facts));
  add("helix_rise_mm", "Helix rise", facts.helix_rise_mm, " mm a turn");
  add("axis_lean_deg", "Axis lean", facts.axis_lean_deg, "°");
  add("detector_radius_mm", "Detector radius", facts.detector_radius_mm, " mm");
  add("circles", "Circles", facts.circles);
  add("circle_step_mm", "Circle step", facts.circle_step_mm, " mm");
  return lines;
}

Notes notes_of(const Scan& scan, const Options& options) {
  Job job = surveyed_job(scan, options).job;
  std::ranges::copy(view_warnings(job, {}), std::back_inserter(job.notes));
  return job.notes;
}

/// What a reconstruction would report, or why it could not start.
Notes notes_of(const Scan& scan, const Options& options, const ScanFacts& facts) {
  Notes notes = scan.notes;
  if (!scan.projections) return notes;
  try {
    if (missing_options(facts).empty()) return notes_of(scan, options);
    if (scan.geometry) return notes;
    // What the images alone show does not depend on the lengths that are missing.
    Options stand_in = options;
    stand_in.beam = Beam::parallel;
    stand_in.pixel_mm = {1, 1};
    constexpr std::array of_images{"input-kind-doubt", "references",     "truncation", "saturation",
                                   "blank-views",      "repeated-views", "exposure"};
    std::ranges::copy_if(
        notes_of(scan, stand_in), std::back_inserter(notes),
        [&](const Note& note) { return std::ranges::count(of_images, note.id) > 0; });
    return notes;
  } catch (const Error& error) {
    notes.push_back({Severity::warning, "cannot-reconstruct",
                     fmt::format("{} {}", error.what(), error.remedy())});
    return notes;
  }
}

}  // namespace

std::string inspection_json(const Scan& scan, const Options& options) {
  const ScanFacts facts = describe(scan, options);
  const Notes notes = notes_of(scan, options, facts);
  Json all{
      {"path", scan.path}, {"format", scan.format}, {"has_images", scan.projections != nullptr}};
  Json provenance = Json::object();
  for (const Line& one : lines_of(scan, facts)) {
    all[one.key] = one.value;
    if (!one.from.empty()) provenance[one.key] = one.from;
  }
  all["provenance"] = provenance;
  all["missing"] = missing_options(facts);
  all["notes"] = Json::array();
  for (const Note& note : notes) {
    all["notes"].push_back({{"id", note.id},
                            {"severity", note.severity == Severity::warning ? "warning" : "info"},
                            {"message", note.message}});
  }
  return all.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string inspection_text(const Scan& scan, const Options& options) {
  const ScanFacts facts = describe(scan, options);
  const Notes notes = notes_of(scan, options, facts);
  std::string text = fmt::format("{}: {}\n\n", scan.path, scan.format);
  for (const Line& one : lines_of(scan, facts)) {
    if (one.shown)
      text += fmt::format("  {:<20}{:<{}}{}\n", one.label, one.text, one.from.empty() ? 0 : 30,
                          one.from);
  }
  if (!notes.empty()) text += "\n";
  for (const Note& note : notes) {
    text +=
        fmt::format("{}{}\n", note.severity == Severity::warning ? "Warning: " : "", note.message);
  }
  if (const auto missing = missing_options(facts); !missing.empty()) {
    text += fmt::format("\nTo reconstruct it, give --{} MM.\n", fmt::join(missing, " MM --"));
  }
  return text;
}

}  // namespace feldspar
