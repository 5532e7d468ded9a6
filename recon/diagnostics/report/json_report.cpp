#include <fmt/format.h>

#include <algorithm>

#include "recon/base/error.h"
#include "recon/base/text.h"
#include "recon/diagnostics/report/json_keys.h"
#include "recon/diagnostics/report/report_files.h"

namespace feldspar {
namespace {

/// Nanoseconds are all that the clocks give; more digits would only lengthen the file.
double rounded_s(double seconds) { return std::round(seconds * 1e9) / 1e9; }

Json stage_json(std::string_view name, const StageTotal& total) {
  Json node;
  node["name"] = name;
  if (!total.filter.empty()) node["filter"] = true;
  node["calls"] = total.calls;
  node["busy_s"] = rounded_s(total.busy_s);
  node["bytes"] = total.bytes;
  node["work"] = total.work;
  node["host_bytes"] = total.host_bytes;
  node["gpu_bytes"] = total.gpu_bytes;
  return node;
}

Json stages_json(const std::vector<StageTotal>& stages) {
  Json list = Json::array();
  for (const StageTotal& total : stages) list.push_back(stage_json(total.name(), total));
  return list;
}

/// A span a line. There can be 100,000, and building them as JSON values takes ten times as long.
std::string spans_text(const std::vector<Span>& spans) {
  std::map<std::string_view, std::string> quoted_names;
  const auto quoted = [&](std::string_view name) -> const std::string& {
    std::string& text = quoted_names[name];
    if (text.empty()) text = trimmed(dumped(name));
    return text;
  };
  std::string text = "[";
  for (const Span& span : spans) {
    fmt::format_to(
        std::back_inserter(text),
        R"({}{{"stage": {}, "lane": {}, "start_s": {}, "duration_s": {}, "bytes": {}, "work": {}}})",
        &span == spans.data() ? "\n  " : ",\n  ", quoted(span.name()), quoted(span.lane),
        rounded_s(span.start_s), rounded_s(span.duration_s), span.bytes, span.work);
  }
  return text + "\n ]";
}

double read_seconds(const Json& node, const char* key) {
  const double seconds = node.at(key).get<double>();
  if (seconds < 0) throw std::range_error(fmt::format("{} is negative", key));
  return seconds;
}

void read_stages(const Json& list, std::vector<StageTotal>& known,
                 std::vector<ForeignStage>& foreign) {
  for (const Json& node : list) {
    const auto name = node.at("name").get<std::string>();
    StageTotal total{.busy_s = read_seconds(node, "busy_s")};
    read_key(node, "calls", total.calls);
    read_key(node, "bytes", total.bytes);
    read_key(node, "work", total.work);
    read_key(node, "host_bytes", total.host_bytes);
    read_key(node, "gpu_bytes", total.gpu_bytes);
    if (node.value("filter", false)) total.filter = name;
    if (const auto stage = total.filter.empty() ? stage_named(name) : Stage::filter) {
      total.stage = *stage;
      known.push_back(total);
    } else {
      foreign.push_back({name, total});
    }
  }
}

void read_spans(const Json& list, Profile& profile) {
  for (const Json& node : list) {
    const auto row =
        std::ranges::find(profile.stages, node.at("stage").get<std::string>(), &StageTotal::name);
    if (row == profile.stages.end()) continue;
    Span span{
        .stage = row->stage, .duration_s = read_seconds(node, "duration_s"), .filter = row->filter};
    read_key(node, "lane", span.lane);
    read_key(node, "start_s", span.start_s);
    read_key(node, "bytes", span.bytes);
    read_key(node, "work", span.work);
    profile.spans.push_back(std::move(span));
  }
}

/// Calls `visit` with each key whose value needs no special treatment.
template <typename Report, typename Visit>
void plain_keys(Report& report, const Visit& visit) {
  visit("program_version", report.program_version);
  visit("recorded_at", report.recorded_at);
  visit("backend", report.profile.backend);
  visit("device", report.profile.device);
  visit("kernel", report.profile.kernel);
  visit("fallback_reason", report.profile.fallback_reason);
  visit("error", report.profile.error);
  visit("threads", report.profile.threads);
  visit("wall_s", report.profile.wall_s);
  visit("workload", report.profile.workload);
  visit("peak_host_bytes", report.profile.peak_host_bytes);
  visit("gpu_bytes", report.profile.gpu_bytes);
  visit("findings", report.findings);
  visit("notes", report.profile.notes);
  visit("self_check", report.profile.self_check);
  visit("machine", report.machine);
  visit("conditions", report.conditions);
  visit("ceilings", report.ceilings);
  visit("samples", report.samples);
}

RunReport read_report(const Json& root) {
  RunReport report;
  plain_keys(report, [&](const char* key, auto& value) { read_key(root, key, value); });
  report.profile.wall_s = read_seconds(root, "wall_s");
  read_stages(root.at("stages"), report.profile.stages, report.foreign_stages);
  if (root.contains("spans")) read_spans(root["spans"], report.profile);
  if (root.contains("usual") && root["usual"].is_object()) {
    const Json& node = root["usual"];
    UsualRun& usual = report.usual.emplace();
    read_key(node, "runs", usual.runs);
    read_key(node, "wall_s", usual.wall_s);
    std::vector<ForeignStage> unused;
    read_stages(node.at("stages"), usual.stages, unused);
  }
  return report;
}

Error not_a_profile(const std::string& name, std::string_view cause) {
  // The JSON library begins its messages with a code in brackets.
  if (cause.starts_with('[')) cause.remove_prefix(cause.find("] ") + 2);
  return input_error(fmt::format("{} is not a Feldspar profile: {}.", name, cause),
                     "Give a file that `feldspar reconstruct --profile FILE.json` or the Profiler "
                     "panel's Export saved as JSON.");
}

Json json_without_spans(const RunReport& report) {
  Json root;
  root["format_version"] = profile_format_version;
  plain_keys(report, [&](const char* key, const auto& value) { root[key] = value; });
  root["stages"] = stages_json(report.profile.stages);
  for (const ForeignStage& foreign : report.foreign_stages) {
    root["stages"].push_back(stage_json(foreign.name, foreign.total));
  }
  if (report.usual) {
    root["usual"]["runs"] = report.usual->runs;
    root["usual"]["wall_s"] = report.usual->wall_s;
    root["usual"]["stages"] = stages_json(report.usual->stages);
  }
  return root;
}

}  // namespace

std::string report_json(const RunReport& report) {
  std::string text = dumped(json_without_spans(report));
  text.resize(text.rfind("\n}"));
  return fmt::format("{},\n \"spans\": {}\n}}\n", text, spans_text(report.profile.spans));
}

RunReport report_from_json(std::string_view text, const std::string& name) {
  if (text.empty()) throw not_a_profile(name, "it is empty");
  if (text.starts_with("stage,")) throw not_a_profile(name, "it is the CSV export");
  try {
    const Json root = Json::parse(text);
    if (root.contains("traceEvents")) throw not_a_profile(name, "it is a trace for Perfetto");
    if (!root.contains("stages")) throw not_a_profile(name, "it has no stages");
    if (const int version = root.at("format_version").get<int>();
        version > profile_format_version) {
      throw input_error(fmt::format("{} has format version {}, and this release reads up to {}.",
                                    name, version, profile_format_version),
                        "Open it with the release of Feldspar that saved it, or a later one.");
    }
    return read_report(root);
  } catch (const Json::exception& error) {
    throw not_a_profile(name, error.what());
  } catch (const std::range_error& error) {
    throw not_a_profile(name, error.what());
  }
}

std::string ceilings_json(const Ceilings& ceilings) {
  Json root = ceilings;
  root["format_version"] = profile_format_version;
  return dumped(root);
}

Ceilings ceilings_from_json(std::string_view text) {
  try {
    return Json::parse(text).get<Ceilings>();
  } catch (const Json::exception&) {
    return {};
  }
}

}  // namespace feldspar
