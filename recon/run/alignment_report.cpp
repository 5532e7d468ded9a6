#include "recon/run/alignment_report.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "recon/catalogue/option_table.h"

namespace feldspar {

std::vector<std::string> changed_flags(const Options& before, const Options& after) {
  std::vector<std::string> flags;
  for (const OptionSpec& spec : option_table()) {
    const bool implied =
        spec.name == "direction" && !before.direction && after.direction == Direction::given;
    if (spec.get(before) != spec.get(after) && !implied) {
      flags.push_back(fmt::format("--{}={}", spec.name, option_text(after, spec)));
    }
  }
  return flags;
}

std::string alignment_json(const Alignment& alignment, const Options& given) {
  using Json = nlohmann::ordered_json;
  const auto or_null = [](const std::optional<double>& value) {
    return value ? Json(*value) : Json();
  };
  const Json json{
      {"format_version", 1},
      {"axis_offset_px", alignment.axis_offset_px},
      {"tilt_deg", alignment.tilt_deg},
      {"axis_lean_deg", or_null(alignment.axis_lean_deg)},
      {"arc_deg", or_null(alignment.arc_deg)},
      {"source_to_detector_mm", or_null(alignment.source_to_detector_mm)},
      {"central_row_px", or_null(alignment.central_row_px)},
      {"confidence", alignment.confidence},
      {"axis_offset_error_px", or_null(alignment.offset_error_px)},
      {"tilt_error_deg", or_null(alignment.tilt_error_deg)},
      {"direction",
       alignment.direction_known() ? Json(alignment.reversed ? "reversed" : "given") : Json()},
      {"direction_confidence", alignment.direction_confidence},
      {"doubt", alignment.doubt.empty() ? Json() : Json(alignment.doubt)},
      {"flags", changed_flags(given, aligned(given, alignment))}};
  return json.dump(2) + "\n";
}

}  // namespace feldspar
