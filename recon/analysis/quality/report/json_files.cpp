// Both JSON formats are here, because the library's header is slow to compile.

#include <algorithm>

#include "recon/analysis/quality/measurement_files.h"
#include "recon/analysis/quality/report/json_parts.h"
#include "recon/analysis/quality/report/qa_report.h"
#include "recon/base/text.h"
#include "recon/io/input_file.h"

namespace feldspar {
namespace {

constexpr int measurements_version = 1;
constexpr int report_version = 1;

Json measurement_json(const Measurement& measurement) {
  Json points = Json::array();
  for (const Vec3 point : measurement.points) points.push_back(json_of(point));
  return {{"name", measurement.name},
          {"shape", shape_names[static_cast<int>(measurement.shape)]},
          {"role", role_names[static_cast<int>(measurement.role)]},
          {"points_mm", points},
          {"right", json_of(measurement.axes.right)},
          {"up", json_of(measurement.axes.up)}};
}

Vec3 vector_from(const Json& json) {
  if (json.size() != 3) throw std::invalid_argument("a point or direction needs three numbers");
  return {json.at(0).get<double>(), json.at(1).get<double>(), json.at(2).get<double>()};
}

int index_in(std::span<const std::string_view> names, const std::string& name) {
  const auto found = std::ranges::find(names, lower_case(trimmed(name)));
  if (found == names.end()) throw std::invalid_argument("\"" + name + "\" is no shape or role");
  return static_cast<int>(found - names.begin());
}

Measurement measurement_from(const Json& json) {
  Measurement result{
      .name = json.at("name").get<std::string>(),
      .shape = static_cast<Shape>(index_in(shape_names, json.at("shape").get<std::string>())),
      .axes = {vector_from(json.at("right")), vector_from(json.at("up"))},
      .role = static_cast<Role>(index_in(role_names, json.value("role", "none")))};
  for (const Json& point : json.at("points_mm")) result.points.push_back(vector_from(point));
  if (result.points.size() != point_count(result.shape)) {
    throw std::invalid_argument(
        fmt::format("{} needs {} points", result.name, point_count(result.shape)));
  }
  const auto& [right, up] = result.axes;
  if (std::abs(length(right) - 1) + std::abs(length(up) - 1) + std::abs(dot(right, up)) > 1e-3) {
    throw std::invalid_argument(result.name + " needs unit directions at a right angle");
  }
  return result;
}

Json reading_json(const Measurement& measurement, const Reading& reading) {
  Json json = measurement_json(measurement);
  const Statistics& values = reading.values;
  json.update({{"length_mm", json_of(reading.length_mm)},
               {"angle_deg", json_of(reading.angle_deg)},
               {"area_mm2", json_of(reading.area_mm2)},
               {"samples", values.count()},
               {"mean", values.mean()},
               {"deviation", values.deviation()},
               {"minimum", values.minimum()},
               {"maximum", values.maximum()}});
  if (reading.width_mm) json["width_at_half_height_mm"] = *reading.width_mm;
  if (!reading.profile.empty()) json["profile"] = json_of(reading.profile, "distance_mm", "value");
  return json;
}

Json metrics_json(const QaReport& report) {
  Json json = Json::object();
  for (const MetricSpec& spec : metric_table) {
    const Limit limit = report.limits[spec.metric];
    const std::optional<double> value = report.quality.values[spec.metric];
    json[std::string(spec.name)] = {{"value", json_of(value)},
                                    {"unit", spec.unit_for(report.subject.volume.unit())},
                                    {"minimum", json_of(limit.minimum)},
                                    {"maximum", json_of(limit.maximum)},
                                    {"result", judgement_name(limit.judge(value))}};
  }
  return json;
}

Json pairs_json(const TextPairs& pairs) {
  Json json = Json::object();
  for (const auto& [name, text] : pairs) json[name] = text;
  return json;
}

}  // namespace

std::vector<Measurement> load_measurements(const fs::path& file) {
  const std::string text = shallow(file, read_text(file));
  const auto unreadable = [&](const std::exception& cause) {
    return bad_file(file, fmt::format("cannot be read as measurements: {}", cause.what()),
                    "Correct the file, or remove it.");
  };
  try {
    const Json json = Json::parse(text);
    if (json.at("format_version") != measurements_version) {
      throw bad_file(file, "has a format_version other than the number 1",
                     "Open it with a later release.");
    }
    std::vector<Measurement> measurements;
    for (const Json& each : json.at("measurements")) measurements.push_back(measurement_from(each));
    return measurements;
  } catch (const Json::exception& cause) {
    throw unreadable(cause);
  } catch (const std::invalid_argument& cause) {
    throw unreadable(cause);
  }
}

void save_measurements(const fs::path& file, std::span<const Measurement> measurements) {
  Json list = Json::array();
  for (const Measurement& measurement : measurements) list.push_back(measurement_json(measurement));
  replace_file(file, dumped({{"format_version", measurements_version}, {"measurements", list}}));
}

std::string qa_report_json(const QaReport& report) {
  const ImageQuality& quality = report.quality;
  const Grid& grid = report.subject.volume.grid();
  Json measurements = Json::array();
  for (std::size_t index = 0; index < report.readings.size(); ++index) {
    measurements.push_back(
        reading_json(report.subject.measurements[index], report.readings[index]));
  }
  const SignOff& sign_off = report.sign_off;
  Json json({
      {"format_version", report_version},
      {"feldspar_version", report.version},
      {"created", report.created},
      {"machine", pairs_json(report.machine)},
      {"volume",
       {{"name", report.subject.name},
        {"file", path_text(report.subject.file)},
        {"size", grid.size},
        {"spacing_mm", json_of(grid.spacing)},
        {"origin_mm", json_of(grid.origin)},
        {"rotation_axis", report.subject.frame == Frame::axis_z ? "z" : "y"}}},
      {"height_mm", quality.height_mm},
      {"cylinder_centre_mm", quality.circle ? json_of(quality.circle->centre) : Json()},
      {"result", judgement_name(report.judgement())},
      {"sample", sign_off.sample},
      {"customer", sign_off.customer},
      {"operator", sign_off.operator_name},
      {"verdict", verdict_names[static_cast<int>(sign_off.verdict)]},
      {"notes", sign_off.notes},
      {"metrics", metrics_json(report)},
      {"self_check", report.self_check().empty() ? Json() : Json(report.self_check())},
      {"findings", notes_json(report.findings())},
      {"measurements", measurements},
      {"recipe", pairs_json(report.recipe)},
      {"sha256", pairs_json(report.checksums)},
      {"curves",
       {{"mtf", json_of(quality.edge.mtf, "line_pairs_per_mm", "modulation")},
        {"edge", json_of(quality.edge.response, "distance_mm", "value")},
        {"radial", json_of(quality.radial, "radius_mm", "value")},
        {"rings", json_of(quality.rings, "radius_mm", "percent")}}},
  });
  json.update(Json::parse(report.section.json));
  return dumped(json);
}

}  // namespace feldspar
