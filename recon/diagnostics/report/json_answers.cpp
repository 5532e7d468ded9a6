#include "recon/base/version.h"
#include "recon/diagnostics/report/compare.h"
#include "recon/diagnostics/report/json_keys.h"
#include "recon/diagnostics/report/report_files.h"
#include "recon/diagnostics/support_report.h"

namespace feldspar {

FELDSPAR_JSON_WRITER(SelfTest, backend, passed, water_error_percent, bead_error_percent, problem,
                     remedy)
FELDSPAR_JSON_WRITER(Difference, label, a, b)

namespace {

Json pair_to_json(const StagePair& pair) {
  Json node;
  node["name"] = pair.name;
  node["a_s"] = pair.a_s;
  node["b_s"] = pair.b_s;
  node["b_scaled_s"] = pair.b_scaled_s;
  node["loss_s"] = pair.loss_s();
  return node;
}

Json checkup_to_json(const Checkup& checkup) {
  Json root;
  root["format_version"] = profile_format_version;
  root["program_version"] = program_version();
  root["recorded_at"] = checkup.recorded_at;
  to_json(root, checkup.machine);
  root["scan_file_system"] = checkup.scan_file_system;
  root["self_tests"] = checkup.self_tests;
  root["ceilings"] = checkup.ceilings;
  root["findings"] = checkup.findings;
  return root;
}

}  // namespace

std::string comparison_json(const Comparison& comparison) {
  Json root;
  root["format_version"] = profile_format_version;
  root["findings"] = comparison.findings;
  root["wall"] = pair_to_json(comparison.wall);
  root["stages"] = Json::array();
  for (const StagePair& pair : comparison.stages) root["stages"].push_back(pair_to_json(pair));
  root["differences"] = comparison.differences;
  return dumped(root);
}

std::string checkup_json(const Checkup& checkup) { return dumped(checkup_to_json(checkup)); }

std::string support_json(const Checkup& checkup, const std::vector<RunReport>& runs) {
  Json root = checkup_to_json(checkup);
  root["runs"] = Json::array();
  for (const RunReport& run : runs) root["runs"].push_back(Json::parse(report_json(run)));
  return dumped(root);
}

}  // namespace feldspar
