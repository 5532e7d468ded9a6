#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "recon/analysis/quality/calibration.h"
#include "recon/analysis/quality/measurement_files.h"
#include "recon/analysis/quality/report/checksum.h"
#include "recon/io/input_file.h"
#include "recon/io/writers/projection_writer.h"
#include "recon/io/writers/volume_writer.h"
#include "tests/support/cylinder.h"
#include "tests/support/scans.h"
#include "tests/support/scratch_folder.h"

namespace feldspar {
namespace {

const fs::path samples = SAMPLES;

class Report : public ::testing::Test {
 protected:
  /// A volume with a recipe, a scan and measurements beside it.
  fs::path write_result() {
    const CircularScan circle = testing::test_circle(32, 40);
    write_projection_folder(folder / "scan",
                            *phantom_source(demo_phantom(100), circular_geometry(circle)));
    fs::path file = folder / "rod.mha";
    write_volume(file, *TestCylinder{.slices = 3, .noise = 0.001}.volume());
    save_recipe(recipe_path_for(file),
                {.scan = folder / "scan",
                 .options = {.source_to_axis_mm = circle.source_to_axis_mm,
                             .source_to_detector_mm = circle.source_to_detector_mm,
                             .pixel_mm = circle.pixel_mm}});
    fs::copy(samples / "measurements-1.json", measurements_path_for(file));
    return file;
  }

  std::string limits_error(const std::string& text) {
    replace_file(folder / "limits.toml", text);
    return testing::error_of([&] { load_limits(folder / "limits.toml"); }).what();
  }

  testing::ScratchFolder folder;
};

TEST_F(Report, HoldsFiguresAgainstLimitsTheRecipeChecksumsAndTheVerdict) {
  QaReport report = assess(open_qa_subject(write_result()));
  report.limits = load_limits(samples / "limits-1.toml");
  report.limits[Metric::cupping].minimum = 5;
  report.sign_off = {"Jörg <b>", Verdict::rejected, "Line one\nLine \"two\""};
  report.checksums = input_checksums(report.subject);
  save_qa_report(report, report_files(folder / "qa.PDF", false));

  const auto json = nlohmann::json::parse(read_text(folder / "qa.json"));
  EXPECT_EQ(json["result"], "fail");
  EXPECT_EQ(json["metrics"]["cupping"]["result"], "fail");
  EXPECT_EQ(json["metrics"]["diameter"]["result"], "pass");
  EXPECT_EQ(json["metrics"]["snr"]["result"], "no limit");
  EXPECT_NEAR(json["metrics"]["mtf50"]["value"].get<double>(), TestCylinder{}.frequency_at(0.5),
              0.04);
  EXPECT_EQ(json["measurements"][0]["length_mm"], 5);
  EXPECT_EQ(json["recipe"]["views"], "40 of 32 × 32 pixels");
  EXPECT_EQ(json["sha256"]["volume file"], checksum(folder / "rod.mha"));
  EXPECT_EQ(json["verdict"], "rejected");
  EXPECT_EQ(json["operator"], "Jörg <b>");
  const std::string pdf = File::open(folder / "qa.PDF").read_up_to(0, 1 << 24);
  EXPECT_TRUE(pdf.starts_with("%PDF-") && pdf.ends_with("%%EOF\n"));
  EXPECT_EQ(testing::error_of([&] { report_files(folder / "qa", false); }).kind(),
            ErrorKind::output);

  fs::copy(folder / "scan/view_0001.tif", folder / "scan/view_0002.tif",
           fs::copy_options::overwrite_existing);
  EXPECT_EQ(report.checksums.back().first, "projections");
  EXPECT_NE(input_checksums(report.subject).back(), report.checksums.back());
}

TEST(ReadingText, OfARegionHasItsSizeAndBothUnits) {
  const VolumeSource volume = TestCylinder{}.volume();
  const auto text_of = [&](const Measurement& region) {
    return reading_text(region, measure(volume, region), "1/mm");
  };
  const std::string circle = text_of({"Round", Shape::circle, {{0, 0, 0}, {0.6, 0.8, 0}}});
  EXPECT_TRUE(circle.starts_with("Ø 2 mm, 0.02 ± ") && circle.ends_with(" 1/mm")) << circle;
  const std::string rectangle = text_of({"Square", Shape::rectangle, {{0, 0, 0}, {0.6, 0.8, 0}}});
  EXPECT_TRUE(rectangle.starts_with("0.6 × 0.8 mm, 0.02 ± ")) << rectangle;
}

TEST_F(Report, IsStillMadeWhenTheScanIsGone) {
  const fs::path file = write_result();
  fs::remove_all(folder / "scan");
  const QaReport report = assess(open_qa_subject(file));
  EXPECT_EQ(report.findings().at(0).id, "scan-unchecked");
  EXPECT_TRUE(report.quality.values[Metric::mtf50]);
}

TEST_F(Report, ChecksumsAreSha256) {
  replace_file(folder / "abc", "abc");
  EXPECT_EQ(checksum(folder / "abc"),
            "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST_F(Report, LimitsComeBackAsSavedAndMistakesAreNamed) {
  const Limits limits = load_limits(samples / "limits-1.toml");
  EXPECT_EQ(limits[Metric::diameter], (Limit{19.9, 20.1}));
  save_limits(folder / "again.toml", limits);
  EXPECT_EQ(load_limits(folder / "again.toml"), limits);
  EXPECT_EQ(judge(limits, {}), Judgement::fail) << "what was not measured has not passed";

  replace_file(folder / "typed.toml", "[Non-Uniformity]\r\nMax = 2\r\n");
  EXPECT_EQ(load_limits(folder / "typed.toml")[Metric::non_uniformity].maximum, 2);
  for (const auto& [text, cause] : {std::pair{"\n[nosie]\nmaximum = 1", "line 2: nosie"},
                                    {"[snr]\nminimun = 1", "line 2: minimun"},
                                    {"[snr]\nmin = 1,5", "line 2"},
                                    {"[snr]\nmin = 2\nmax = 1", "above the maximum"},
                                    {"format_version = 2", "format_version other"},
                                    {"", "is empty"}}) {
    EXPECT_NE(limits_error(text).find(cause), std::string::npos) << text;
  }
}

TEST_F(Report, MeasurementsComeBackAsSavedAndExportAsText) {
  std::vector<Measurement> measurements = load_measurements(samples / "measurements-1.json");
  measurements[0].name = "=1+\"x\", y";
  measurements.push_back({"Across", Shape::profile, {{0, 0, 0}, {0.2, 0, 0}}});
  save_measurements(folder / "m.json", measurements);
  EXPECT_EQ(load_measurements(folder / "m.json"), measurements);

  export_measurements(folder / "m.csv", TestCylinder{}.volume(), measurements);
  EXPECT_NE(
      read_text(folder / "m.csv").find("\n\"'=1+\"\"x\"\", y\",distance,,5,,,,,,,,0,0,0,3,4,0,,,"),
      std::string::npos);
  EXPECT_NE(read_text(folder / "m.profiles.csv").find("\"Across\",0.1,0.02"), std::string::npos);

  replace_file(folder / "m.json", R"({"format_version": 1, "measurements": [{"name": "a"}]})");
  EXPECT_EQ(testing::error_of([&] { load_measurements(folder / "m.json"); }).kind(),
            ErrorKind::input);
}

TEST_F(Report, OfAVolumeThatStaysOnDiskIsThatOfTheVolumeInMemory) {
  const fs::path file = write_result();
  const auto report_within = [&](std::optional<std::int64_t> limit_bytes) {
    QaSubject subject = open_qa_subject(file, limit_bytes);
    EXPECT_EQ(subject.volume.on_disk(), limit_bytes.has_value());
    subject.measurements.push_back({"Round", Shape::circle, {{1, 2, 0}, {4.03, 3, 0}}});
    subject.measurements.push_back(
        {"Side", Shape::rectangle, {{1.05, -3, -1}, {1.05, 3, 1}}, {{0, 1, 0}, {0, 0, 1}}});
    QaReport report = assess(calibrated(subject, 1.25));
    report.checksums = input_checksums(subject);
    return report;
  };
  const QaReport held = report_within({}), stored = report_within(400'000);
  for (const MetricSpec& spec : metric_table) {
    const double expected = held.quality.values[spec.metric].value();
    EXPECT_NEAR(stored.quality.values[spec.metric].value(), expected, 1e-4 * std::abs(expected))
        << spec.name;
  }
  for (std::size_t row = held.readings.size() - 2; row < held.readings.size(); ++row) {
    EXPECT_EQ(stored.readings[row].values.count(), held.readings[row].values.count());
    EXPECT_NEAR(stored.readings[row].values.mean(), held.readings[row].values.mean(), 1e-9);
  }
  EXPECT_EQ(stored.checksums, held.checksums);
  EXPECT_TRUE(qa_report_pdf(stored).starts_with("%PDF"));
}

TEST_F(Report, CalibrationScalesLengthsValuesAndTheRecipe) {
  const QaSubject before = open_qa_subject(write_result());
  const QaSubject after = calibrated(before, calibration_factor(before.measurements[0], 5.1));
  EXPECT_NEAR(after.volume.grid().spacing.x, 0.102, 1e-9);
  EXPECT_NEAR(dimensions_of(after.measurements[0]).length_mm.value(), 5.1, 1e-9);
  EXPECT_FLOAT_EQ(after.volume.resident()->at(128, 128, 1) * 1.02,
                  before.volume.resident()->at(128, 128, 1));
  EXPECT_NEAR(*after.recipe->options.source_to_axis_mm / *before.recipe->options.source_to_axis_mm,
              1.02, 1e-9);
  EXPECT_THROW(calibration_factor(before.measurements[0], -1), Error);
}

}  // namespace
}  // namespace feldspar
