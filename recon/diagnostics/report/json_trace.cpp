#include <algorithm>

#include "recon/diagnostics/report/json_keys.h"
#include "recon/diagnostics/report/report_files.h"

namespace feldspar {
namespace {

Json& add_event(Json& events, std::string_view phase, std::string_view name) {
  Json& event = events.emplace_back();
  event["ph"] = phase;
  event["name"] = name;
  event["pid"] = 1;
  return event;
}

double microseconds(double seconds) { return std::round(std::max(0.0, seconds) * 1e6); }

void add_spans(Json& events, const std::vector<Span>& spans) {
  std::vector<std::string> lanes;
  for (const Span& span : spans) {
    const std::size_t lane = std::ranges::find(lanes, span.lane) - lanes.begin();
    if (lane == lanes.size()) {
      lanes.push_back(span.lane);
      Json& label = add_event(events, "M", "thread_name");
      label["tid"] = lane + 1;
      label["args"]["name"] = span.lane;
    }
    Json& event = add_event(events, "X", span.name());
    event["tid"] = lane + 1;
    event["ts"] = microseconds(span.start_s);
    // Both ends are rounded alike, because Perfetto rejects neighbours that overlap.
    event["dur"] = microseconds(span.start_s + span.duration_s) - microseconds(span.start_s);
    event["args"]["bytes"] = span.bytes;
    event["args"]["work"] = span.work;
  }
}

void add_counters(Json& events, const Sample& sample) {
  const auto count = [&](std::string_view name, std::string_view unit,
                         std::optional<double> value) {
    if (!value) return;
    Json& event = add_event(events, "C", name);
    event["ts"] = microseconds(sample.time_s);
    event["args"][unit] = *value;
  };
  count("Host memory", "bytes", sample.host_bytes);
  if (!sample.gpu) return;
  count("GPU memory", "bytes", sample.gpu->used_bytes);
  count("GPU clock", "MHz", sample.gpu->clock_mhz);
  count("GPU power", "W", sample.gpu->power_w);
  count("GPU temperature", "C", sample.gpu->temperature_c);
  count("GPU busy", "percent", sample.gpu->busy_percent);
}

}  // namespace

std::string report_trace(const RunReport& report) {
  Json events = Json::array();
  add_event(events, "M", "process_name")["args"]["name"] = "Feldspar on " + report.profile.device;
  add_spans(events, report.profile.spans);
  for (const Sample& sample : report.samples) add_counters(events, sample);
  Json root;
  root["traceEvents"] = std::move(events);
  root["displayTimeUnit"] = "ms";
  return dumped(root, -1);
}

}  // namespace feldspar
