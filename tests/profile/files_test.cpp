#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "recon/base/os/file.h"
#include "recon/diagnostics/findings/diagnose.h"
#include "recon/diagnostics/report/compare.h"
#include "recon/diagnostics/report/report_files.h"
#include "recon/diagnostics/report/report_text.h"
#include "recon/diagnostics/support_report.h"
#include "tests/profile/reports.h"
#include "tests/support/scans.h"
#include "tests/support/scratch_folder.h"

namespace feldspar::testing {
namespace {

using nlohmann::json;

bool holds(std::string_view text, std::string_view part) {
  return text.find(part) != std::string::npos;
}

TEST(ProfileFile, HasTheFixedKeysAndLosesNothing) {
  RunReport report = gpu_run({.read = 20});
  report.usual = {.runs = 2, .wall_s = 3, .stages = report.profile.stages};
  report.foreign_stages.push_back({"crop", {.calls = 1, .busy_s = 3}});
  report.findings = diagnose(report);
  const std::string text = report_json(report);
  EXPECT_EQ(report_json(report_from_json(text, "a.json")), text);

  const json root = json::parse(text);
  EXPECT_EQ(root.at("format_version"), 1);
  EXPECT_EQ(root.at("backend"), "cuda");
  EXPECT_EQ(root.at("wall_s"), report.profile.wall_s);
  EXPECT_TRUE(root.at("machine").at("gpus").at(0).at("power_limit_w").is_null());
  for (const char* key : {"name", "calls", "busy_s", "bytes"})
    EXPECT_TRUE(root.at("stages").at(0).contains(key));
  for (const char* key : {"id", "severity", "message", "evidence", "remedy"})
    EXPECT_TRUE(root.at("findings").at(0).contains(key));

  const json compared = json::parse(comparison_json(compare(gpu_run(), report)));
  EXPECT_EQ(compared.at("stages").at(0).at("name"), "read");
  EXPECT_NEAR(compared["stages"][0].at("a_s").get<double>(), 1, 1e-9);
  EXPECT_NEAR(compared["stages"][0].at("b_s").get<double>(), 20, 1e-9);
}

// Recorded on an H200, beside another process that multiplied matrices.
TEST(ProfileFile, VersionOneStillOpensAndIsJudgedAlike) {
  const RunReport report = load_report(FELDSPAR_SOURCE "/tests/profile/samples/version-1.json");
  EXPECT_EQ(report.gpu()->max_pcie_generation, 5);
  EXPECT_NEAR(report.profile.total(Stage::backproject).busy_s, 0.416, 0.001);
  EXPECT_TRUE(timeline_is_whole(report.profile));
  EXPECT_EQ(report.findings.at(0).id, "gpu-shared");
  EXPECT_EQ(diagnose(report).at(0).id, "gpu-shared");
}

TEST(ProfileFile, NeedsOnlyTheFixedKeys) {
  const RunReport report = report_from_json(
      "\xEF\xBB\xBF"
      R"({"format_version": 1, "backend": "cuda", "wall_s": 4, "machine": {}, "findings": [], "new": 1,
          "stages": [{"name": "ramp", "calls": 2, "busy_s": 3, "bytes": 8}]})",
      "a.json");
  EXPECT_EQ(report.profile.total(Stage::ramp).calls, 2);
  EXPECT_EQ(stage_rows(report).at(0).wall_share, 0.75);
}

TEST(ProfileFile, RefusalsNameTheFileAndTheCause) {
  const std::string whole = report_json(gpu_run());
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "empty"},
      {"[1]", "no stages"},
      {whole.substr(0, 500), "parse error"},
      {report_trace(gpu_run()), "Perfetto"},
      {report_csv(gpu_run()), "CSV"},
      {R"({"format_version": 2, "stages": []})", "version 2"},
      {R"({"format_version": 1, "stages": []})", "wall_s"},
      {R"({"format_version": 1, "wall_s": -1, "stages": []})", "negative"}};
  for (const auto& [text, cause] : cases) {
    const Error error = error_of([&] { report_from_json(text, "a.json"); });
    EXPECT_EQ(error.kind(), ErrorKind::input);
    EXPECT_TRUE(holds(error.what(), "a.json") && holds(error.what(), cause)) << error.what();
  }
}

TEST(ProfileFile, CsvKeepsNamesAsText) {
  RunReport report = gpu_run();
  report.foreign_stages.push_back({"=1+\"1\",", {.calls = 7}});
  EXPECT_TRUE(holds(report_csv(report), "\n\"backproject\",10,4.000000,4.000000,"));
  EXPECT_TRUE(holds(report_csv(report), "\n\"'=1+\"\"1\"\",\",7,"));
}

TEST(ProfileFile, TraceHasANamedLanePerThreadWithoutOverlaps) {
  const RunReport report = gpu_run({.ramp = 1.0 / 3});
  const json trace = json::parse(report_trace(report));
  std::map<int, double> end_us;
  std::size_t spans = 0;
  for (const json& event : trace.at("traceEvents")) {
    if (event.at("name") == "thread_name") end_us[event.at("tid")] = 0;
    if (event.at("ph") != "X") continue;
    EXPECT_GE(event.at("ts").get<double>(), end_us.at(event.at("tid")));
    end_us[event["tid"]] = event["ts"].get<double>() + event.at("dur").get<double>();
    ++spans;
  }
  EXPECT_EQ(spans, report.profile.spans.size());
  EXPECT_NEAR(end_us.at(4), report.profile.wall_s * 1e6, 1);
}

TEST(StageTable, HoldsEachStageAgainstItsCeiling) {
  RunReport report = gpu_run();
  report.ceilings = {.file_system = "ext4",
                     .disk_read_bytes = 4e9,
                     .disk_write_bytes = 1e9,
                     .memory_bytes = 40e9,
                     .upload_bytes = 25e9,
                     .texture_updates = 1000e9};
  const std::string text = report_text(report);
  for (const char* part :
       {"250 GUPS", "25% of texture units", "50% of disk", "80% of PCIe", "10% of memory"}) {
    EXPECT_TRUE(holds(text, part)) << part << " is not in\n" << text;
  }
}

TEST(History, KnowsTheUsualTimeOfTheSameJobOnly) {
  const ScratchFolder folder;
  const History history(folder.path());
  const auto add = [&](RunReport report) {
    report.recorded_at = utc_now();
    history.add(report);
  };
  add(gpu_run({.ramp = 9}));
  EXPECT_FALSE(history.usual_run(gpu_run()));
  add(gpu_run({.ramp = 2}));
  add(gpu_run({.ramp = 1}));
  add(gpu_run({.ramp = 50, .work_scale = 2}));
  const auto usual = history.usual_run(gpu_run({.ramp = 30}));
  ASSERT_TRUE(usual);
  EXPECT_EQ(usual->runs, 3);
  EXPECT_NEAR(usual->wall_s, gpu_run({.ramp = 2}).profile.wall_s, 1e-5);
  EXPECT_FALSE(usual->stages.empty());
  EXPECT_EQ(load_report(history.entries().front().file).profile.workload.views, 2000);
}

TEST(History, IsBoundedAndNeverFails) {
  const ScratchFolder folder;
  const History history(folder.path());
  const RunReport report{.recorded_at = utc_now(), .profile = {.stages = {{}}}};
  for (std::size_t run = 0; run < History::most_runs + 3; ++run) history.add(report);
  EXPECT_EQ(history.entries().size(), History::most_runs);

  replace_file(folder.path() / "ceilings.json", "{broken");
  EXPECT_FALSE(history.ceilings().memory_bytes);
  history.keep({.memory_bytes = 5e9});
  EXPECT_EQ(history.ceilings().memory_bytes, 5e9);

  const History under_a_file(folder.path() / "ceilings.json");
  under_a_file.add(report);
  EXPECT_TRUE(under_a_file.entries().empty());
}

TEST(SupportReport, HoldsNoPathOrName) {
  EXPECT_EQ(redacted("Linux 6.1-Anna on annapurna at 3 MB/s", {"anna"}),
            "Linux 6.1-[name] on annapurna at 3 MB/s");
  EXPECT_EQ(redacted("Cannot load '/home/Jo Miller/x.so'.", {}), "Cannot load [path]");

  const ScratchFolder folder;
  const History history(folder.path());
  RunReport run = gpu_run();
  run.recorded_at = utc_now();
  run.profile.error = "Cannot read Miller_0001.tif.";
  run.profile.notes.push_back({.id = "skipped-file", .message = "Left out Miller_flat.tif."});
  history.add(run);
  Checkup checkup{.machine = sound_machine()};
  checkup.machine.cuda.problem = "Cannot load /home/miller/libcufft.so.";
  save_support_report(checkup, history, folder.path() / "support.json");

  const std::string text = File::open(folder.path() / "support.json").read_up_to(0, 1 << 20);
  EXPECT_FALSE(holds(text, "iller"));
  EXPECT_EQ(json::parse(text).at("runs").at(0).at("notes").at(0).at("id"), "skipped-file");
  EXPECT_TRUE(holds(text, "RTX A4000"));
}

}  // namespace
}  // namespace feldspar::testing
