#include "ui/session/jobs/project_file.h"

#include <gtest/gtest.h>

#include "recon/io/input_file.h"
#include "tests/support/scans.h"
#include "tests/support/scratch_folder.h"

namespace feldspar::testing {
namespace {

const fs::path project_sample = fs::canonical(SAMPLES "/project-1") / "day.feldspar";

TEST(ProjectFile, Version1OpensAndComesBackAsSaved) {
  std::vector<Error> problems;
  Project project = load_project(project_sample, problems);
  EXPECT_TRUE(problems.empty());
  EXPECT_EQ(project.scans.at(0).scan, project_sample.parent_path() / "gear");
  EXPECT_EQ(project.scans.at(0).options.axis_offset_px.value, 0.25);
  const Project::Entry& entry = project.results.at(project.current);
  EXPECT_EQ(entry.file, data_folder_of(project_sample) / "gear.mha");
  EXPECT_EQ(entry.measurements.at(0).name, "Distance 1");
  EXPECT_NEAR(entry.inspection.alignment.angles_deg().z, 30, 1e-9);
  EXPECT_EQ(entry.inspection.sign_off.customer, "Åsa & Co");
  const DisplaySettings& display = entry.inspection.bookmarks.at(0).view.display;
  EXPECT_EQ(display.scene.cut, Cut::coronal);
  EXPECT_EQ(display.sampling.slab, SlabMode::mean);
  EXPECT_EQ(inspection_from_json(inspection_json(entry.inspection)), entry.inspection);

  const ScratchFolder folder;
  save_project(folder / "copy.feldspar", project);
  const Project again = load_project(folder / "copy.feldspar", problems);
  project.places = again.places;
  EXPECT_TRUE(again == project);
}

TEST(ProjectFile, OneOfALaterReleaseOrWithImpossibleValuesIsRefusedByName) {
  const ScratchFolder folder;
  for (const auto& [sound, changed, cause] :
       {std::tuple{R"("format_version": 1)", R"("format_version": 2)", "later release"},
        {R"("zoom": 1.0)", R"("zoom": 0)", "zoom"},
        {R"("up": [0.0, 1.0, 0.0])", R"("up": [0, 0, 0])", "right angle"},
        {R"("results")", R"("result")", "results"}}) {
    std::string text = read_text(project_sample);
    replace_file(folder / "a.feldspar",
                 text.replace(text.find(sound), std::strlen(sound), changed));
    std::vector<Error> problems;
    const std::string message =
        error_of([&] { load_project(folder / "a.feldspar", problems); }).what();
    EXPECT_NE(message.find("a.feldspar"), std::string::npos) << message;
    EXPECT_NE(message.find(cause), std::string::npos) << message;
  }
}

}  // namespace
}  // namespace feldspar::testing
