#include "recon/io/recipes/recipe.h"

#include <gtest/gtest.h>

#include "recon/catalogue/option_table.h"
#include "recon/io/input_file.h"
#include "tests/support/scans.h"
#include "tests/support/scratch_folder.h"

namespace feldspar::testing {
namespace {

const fs::path samples = fs::canonical(SAMPLES);

TEST(Recipe, ReadsVersion1) {
  const Recipe recipe = load_recipe(samples / "recipe-version-1.toml");
  const Options expected{
      .flat_files = {path_text(samples / "flat 1.tif"), path_text(samples / "flat 2.tif")},
      .input_kind = InputKind::counts,
      .i0 = {.automatic = true},
      .source_to_axis_mm = 308.7,
      .source_to_detector_mm = 457.7,
      .pixel_mm = {{0.74, 0.75}},
      .arc_deg = -360,
      .axis_offset_px = {1.25},

      .size = {{10, 20, 30}},
      .mask = false,
      .memory_limit_bytes = 200 << 20};
  EXPECT_EQ(recipe.scan, samples / "projections");
  EXPECT_TRUE(recipe.options == with_options(expected, {{"window", "hann"}}));
  const OutputOptions output{
      .type = SampleType::uint16, .range = {{-1000, 3000}}, .water_attenuation = 0.02};
  EXPECT_TRUE(recipe.output == output);
}

TEST(Recipe, KeepsEveryDigitAndOddNames) {
  const ScratchFolder folder;
  Recipe recipe = load_recipe(samples / "recipe-version-1.toml");
  recipe.scan = folder / to_path("Prüfung \"7\"\\ #1\n");
  recipe.options.source_to_axis_mm = 1000.0 / 3;
  recipe.options.spacing_mm = {1e-5, 1e-5, 2};
  save_recipe(folder / "a.toml", recipe);
  const Recipe again = load_recipe(folder / "a.toml");
  EXPECT_EQ(again.scan, recipe.scan);
  EXPECT_TRUE(again.options == recipe.options);
  EXPECT_TRUE(again.output == recipe.output);
}

TEST(Recipe, ReadsButDoesNotSaveTheDetailedProfile) {
  const ScratchFolder folder;
  replace_file(folder / "a.toml", "detailed-profile = true");
  const Recipe recipe = load_recipe(folder / "a.toml");
  EXPECT_TRUE(recipe.options.detailed_profile);
  save_recipe(folder / "a.toml", recipe);
  EXPECT_FALSE(load_recipe(folder / "a.toml").options.detailed_profile);
}

TEST(Recipe, MovesWithItsScan) {
  const ScratchFolder folder;
  fs::create_directory(folder / "before");
  save_recipe(folder / "before/scan.toml",
              {folder / "before/", {.geometry_file = path_text(folder / "before/g.xml")}});
  fs::rename(folder / "before", folder / "after");
  const Recipe recipe = recipe_for(folder / "after");
  EXPECT_EQ(recipe.scan, folder / "after");
  EXPECT_EQ(recipe.options.geometry_file, path_text(folder / "after/g.xml"));
}

TEST(Recipe, TakesKeysInAnyCaseAndTable) {
  const ScratchFolder folder;
  replace_file(folder / "a.TOML",
               "\xEF\xBB\xBFSource_To_Axis = 12\r\n[grid]\r\nWINDOW = 'Hann'\r\n");
  const Options options = recipe_for(folder / "a.TOML").options;
  EXPECT_EQ(options.source_to_axis_mm, 12);
  EXPECT_EQ(option_text(options, *find_option("window")), "hann");
}

TEST(Recipe, NamesTheLineAndCauseOfAMistake) {
  const ScratchFolder folder;
  const std::vector<std::array<std::string, 2>> mistakes{
      {"\nsorce-to-axis = 3", "line 2: There is no setting named \"sorce-to-axis\""},
      {"sorce-to-axis = 3", "Did you mean \"source-to-axis\"?"},
      {"\n\npixel = 0,2", "line 3"},
      {"cutoff = 7", "not a possible value of cutoff"},
      {"arc = 1\n[geometry]\narc = 2", "arc is set twice"},
      {"range = [1]", "Give 2 numbers"},
      {"format-version = 2\nnew-key = 1", "later release"}};
  for (const auto& [text, expected] : mistakes) {
    replace_file(folder / "a.toml", text);
    const Error error = error_of([&] { load_recipe(folder / "a.toml"); });
    const std::string said = error.what() + error.remedy();
    EXPECT_TRUE(said.find(expected) != std::string::npos) << said;
    EXPECT_TRUE(said.find("a.toml") != std::string::npos) << said;
  }
}

}  // namespace
}  // namespace feldspar::testing
