#include <numeric>

#include "recon/catalogue/option_table.h"
#include "recon/io/volumes/volume_reader.h"
#include "recon/io/writers/volume_writer.h"
#include "tests/ui/jobs/job_test.h"
#include "tests/ui/support/bead_scan.h"
#include "ui/session/jobs/batch.h"
#include "ui/session/jobs/export_volume.h"

namespace feldspar::testing {
namespace {

using Files = JobTest;

TEST(ScanName, SkipsFoldersThatEveryScanHas) {
  EXPECT_EQ(scan_name("/data/bone/Projections/").toStdString(), "bone");
  EXPECT_EQ(scan_name("/data/bone/scan.toml").toStdString(), "bone");
  EXPECT_EQ(scan_name("/data/x/lego.xtekct").toStdString(), "lego");
  EXPECT_EQ(scan_name("/data/tooth_2.5um").toStdString(), "tooth_2.5um");
}

TEST_F(Files, A3dImageIsAVolumeUnlessAGeometryIsGiven) {
  write_volume(in_folder("cube.mha"), Volume(centred_grid({8, 8, 8}, {1, 1, 1})));
  EXPECT_TRUE(std::holds_alternative<Result>(open_input(in_folder("cube.mha"), OpenAs::either)));
  const std::vector<Setting> settings{{find_option("source-to-axis"), std::string("100")}};
  const Input input = open_input(in_folder("cube.mha"), OpenAs::either, settings);
  EXPECT_EQ(std::get<OpenedScan>(input).recipe.options.source_to_axis_mm, 100);
}

TEST_F(Files, ATemplatePassesOnItsWayOfWorkingButNotItsGeometry) {
  write_bead_scan(in_folder("own"), test_circle(16, 12));
  write_bead_images(in_folder("bare"), test_circle(16, 12));
  BatchSettings settings{.pattern = Recipe{.options = {.source_to_axis_mm = 7,
                                                       .source_to_detector_mm = 9,
                                                       .pixel_mm = {{1, 1}},
                                                       .axis_offset_px = {.automatic = true},
                                                       .tilt_deg = {.value = 2}}}};
  settings.pattern->options = with_options(settings.pattern->options, {{"window", "hann"}});
  const auto options_for = [&](const char* name) {
    return batch_request({in_folder(name)}, settings).open().recipe.options;
  };
  Options expected = options_of(test_circle(16, 12));
  expected = with_options(expected, {{"window", "hann"}});
  expected.axis_offset_px.automatic = true;
  EXPECT_TRUE(options_for("own") == expected);
  EXPECT_FALSE(options_for("bare").source_to_axis_mm);

  settings.lend_geometry = true;
  EXPECT_TRUE(options_for("own") == expected);
  EXPECT_TRUE(options_for("bare") == settings.pattern->options);
}

TEST_F(Files, AnExportedRegionKeepsItsPlaceAndItsRecipeMakesThatRegion) {
  const auto volume = std::make_shared<Volume>(centred_grid({10, 10, 10}, {2, 2, 2}));
  std::iota(volume->voxels().begin(), volume->voxels().end(), 0.0F);
  const auto file = in_folder("part.mha");
  export_volume({.volume = volume, .recipe = Recipe{.scan = in_folder("scan")}},
                {.file = file, .region = Bounds{.low = {0, -4, 2}, .high = {6, 0, 4}}});

  const Volume part = read_volume(file);
  EXPECT_EQ(part.grid().size, (Index3{3, 2, 1}));
  EXPECT_EQ(part.grid().origin, (Vec3{1, -3, 3}));
  EXPECT_EQ(part.at(2, 1, 0), 647);
  EXPECT_EQ(load_recipe(recipe_path_for(file)).options.origin_mm, (std::array{1.0, -3.0, 3.0}));
}

TEST_F(Files, ACancelledExportLeavesNoFile) {
  const auto volume = std::make_shared<Volume>(centred_grid({4, 4, 4}, {1, 1, 1}));
  std::stop_source stop;
  const Error error = error_of([&] {
    export_volume({.volume = volume}, {.file = in_folder("v.mha")}, stop.get_token(),
                  [&](double) { stop.request_stop(); });
  });
  EXPECT_EQ(error.kind(), ErrorKind::interrupted);
  EXPECT_TRUE(std::filesystem::is_empty(in_folder(".")));
}

}  // namespace
}  // namespace feldspar::testing
