// The shared library through its public header alone, against a ball off the axis.

#include <feldspar/feldspar.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <numbers>

#include "tests/support/scratch_folder.h"

namespace feldspar {
namespace {

constexpr int columns = 64, rows = 24, views = 60;
constexpr double value = 0.02, radius_mm = 8;
constexpr Vector centre{12, -6, 3};

/// A turn of docs/geometry.md's circle with pixels of 2 mm, 500 and 1000 mm from the source.
std::vector<View> circle(std::span<const double> angles_deg, Beam beam = Beam::cone) {
  std::vector<View> result;
  for (const double angle : angles_deg) {
    const double sine = std::sin(angle * std::numbers::pi / 180);
    const double cosine = std::cos(angle * std::numbers::pi / 180);
    const double reach = beam == Beam::cone ? 500 : -1;
    const double pixel = beam == Beam::cone ? 2 : 1;
    result.push_back({.source = {reach * sine, -reach * cosine, 0},
                      .detector_centre = {-500 * sine, 500 * cosine, 0},
                      .column_step = {pixel * cosine, pixel * sine, 0},
                      .row_step = {0, 0, -pixel}});
  }
  return result;
}

std::vector<double> angles(double first_deg, double step_deg) {
  std::vector<double> result(views);
  for (int view = 0; view < views; ++view) result[view] = first_deg + view * step_deg;
  return result;
}

double line_integral(const View& view, Beam beam, double column, double row) {
  double along = 0, ray_squared = 0, offset_squared = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const double pixel =
        view.detector_centre[axis] + column * view.column_step[axis] + row * view.row_step[axis];
    const double ray = beam == Beam::cone ? pixel - view.source[axis] : view.source[axis];
    along += ray * (centre[axis] - pixel);
    ray_squared += ray * ray;
    offset_squared += std::pow(centre[axis] - pixel, 2);
  }
  const double miss_squared = offset_squared - along * along / ray_squared;
  return value * 2 * std::sqrt(std::max(0.0, radius_mm * radius_mm - miss_squared));
}

std::vector<float> ball_seen_from(const std::vector<View>& places, Beam beam = Beam::cone) {
  std::vector<float> pixels;
  for (const View& view : places) {
    for (int row = 0; row < rows; ++row) {
      for (int column = 0; column < columns; ++column) {
        pixels.push_back(
            line_integral(view, beam, column - (columns - 1) / 2.0, row - (rows - 1) / 2.0));
      }
    }
  }
  return pixels;
}

/// Two voxels: at the ball's centre, and at its mirror image.
Options two_voxels() {
  return Options()
      .set("size", {2, 1, 1})
      .set("spacing", {2 * centre[0], 1, 1})
      .set("origin", {-centre[0], centre[1], centre[2]});
}

Options on_circle() {
  return two_voxels().set("source-to-axis", 500).set("source-to-detector", 1000).set("pixel", 2);
}

void expect_ball(const Volume& volume) {
  ASSERT_EQ(volume.grid.size, (std::array<std::int64_t, 3>{2, 1, 1}));
  EXPECT_NEAR(volume.at(1, 0, 0), value, 0.01 * value);
  EXPECT_NEAR(volume.at(0, 0, 0), 0, 0.1 * value);
}

void expect_error(ErrorKind kind, const std::string& words, const std::function<void()>& action) {
  try {
    action();
    ADD_FAILURE() << "No error about " << words;
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), kind) << error.what();
    EXPECT_NE((error.what() + error.remedy()).find(words), std::string::npos) << error.what();
  }
}

class Library : public ::testing::Test {
 protected:
  /// A recipe that lacks the pixel pitch and has one distance wrong.
  std::filesystem::path save_scan() const {
    std::ofstream(folder / "views.raw", std::ios::binary)
        .write(reinterpret_cast<const char*>(pixels.data()), std::ssize(pixels) * 4);
    std::ofstream(folder / "scan.toml") << "scan = 'views.raw'\nraw-layout = '64x24,float32'\n"
                                        << "source-to-axis = 500\nsource-to-detector = 900\n";
    return folder / "scan.toml";
  }

  const std::vector<double> turn = angles(0, 6);
  const std::vector<float> pixels = ball_seen_from(circle(turn));
  const Images images{pixels, columns, rows};
  const Scan scan = Scan::circular(images, turn);
  Reconstructor reconstructor;
  testing::ScratchFolder folder;
};

TEST_F(Library, ReconstructsACircleWithItsOwnAngles) {
  const std::vector<double> backward = angles(40, -6);
  const std::vector<float> seen = ball_seen_from(circle(backward));
  const Volume volume =
      reconstructor.to_memory(Scan::circular({seen, columns, rows}, backward), on_circle());
  expect_ball(volume);
  EXPECT_EQ(volume.grid.origin_mm, (Vector{-12, -6, 3}));
  EXPECT_EQ(volume.grid.spacing_mm, (Vector{24, 1, 1}));
  EXPECT_EQ(volume.grid.axes[1], (Vector{0, 1, 0}));
}

TEST_F(Library, PlacesEachViewOfEitherBeam) {
  for (const Beam beam : {Beam::cone, Beam::parallel}) {
    std::vector<View> places = circle(turn, beam);
    for (int view = 0; view < views; view += 2) places[view].detector_centre[2] += 3;
    const std::vector<float> seen = ball_seen_from(places, beam);
    expect_ball(
        reconstructor.to_memory(Scan::per_view({seen, columns, rows}, places, beam), two_voxels()));
  }
}

TEST_F(Library, ReconstructsAndProjectsBetweenTheCallersArrays) {
  const Geometry geometry = Geometry::from_views(circle(turn), columns, rows);
  const Grid grid = default_grid(geometry);
  const std::array shape{grid.size[2], grid.size[1], grid.size[0]};
  std::vector<float> voxels(shape[0] * shape[1] * shape[2]), computed(pixels.size());
  reconstructor.to_array({pixels.data(), geometry.shape()}, geometry, grid, {voxels.data(), shape});

  // In ASTRA's order.
  Projector projector(geometry, grid);
  const Output astra{computed.data(), geometry.shape(),
                     std::array<std::int64_t, 2>{columns, std::int64_t{views} * columns}};
  projector.forward({voxels.data(), shape}, astra);
  const auto longest = std::ranges::max_element(pixels) - pixels.begin();
  const auto view = longest / columns / rows, row = longest / columns % rows;
  EXPECT_NEAR(computed[(row * views + view) * columns + longest % columns], pixels[longest],
              0.05 * pixels[longest]);
  expect_error(ErrorKind::input, "(z, y, x)",
               [&] { projector.forward({voxels.data(), grid.size}, astra); });

  const std::string results =
      Analysis().set("pores", "true").results_json({voxels.data(), shape}, grid);
  const std::string key = "\"material_volume_mm3\": ";
  const double ball_mm3 = 4 * std::numbers::pi / 3 * std::pow(radius_mm, 3);
  EXPECT_NEAR(std::stod(results.substr(results.find(key) + key.size())), ball_mm3, 0.03 * ball_mm3);
}

TEST_F(Library, TakesCountsWithFlatAndDarkFields) {
  const std::vector<std::uint16_t> dark(std::size_t{columns} * rows, 9000);
  const std::vector<std::uint16_t> flat(2 * dark.size(), 49'000);
  std::vector<std::uint16_t> counts(pixels.size());
  std::ranges::transform(pixels, counts.begin(),
                         [](float integral) { return 9000.5 + 40'000 * std::exp(-integral); });
  const Scan counted = Scan::circular({counts, columns, rows}, turn)
                           .with_flats({flat, columns, rows})
                           .with_darks({dark, columns, rows});
  expect_ball(reconstructor.to_memory(counted, on_circle()));
}

TEST_F(Library, OpensFilesAndLetsARunOverrideTheirOptions) {
  const Scan opened =
      Scan::open(save_scan(), Options().set("source-to-detector", 1000).set("pixel", 7));
  expect_ball(reconstructor.to_memory(opened, two_voxels().set("pixel", 2)));
  expect_error(ErrorKind::input, "no-such-flat.tif", [&] {
    reconstructor.to_memory(opened, two_voxels().set("flat", "no-such-flat.tif"));
  });
}

TEST_F(Library, WritesAFileAndReplacesOneOnlyIfAsked) {
  const auto output = folder / u8"Kugel ä.mha";
  const auto last_voxel = [&] {
    float voxel = 0;
    std::ifstream(output, std::ios::binary)
        .seekg(-4, std::ios::end)
        .read(reinterpret_cast<char*>(&voxel), 4);
    return voxel;
  };
  EXPECT_EQ(reconstructor.to_file(scan, output, on_circle()).size[0], 2);
  EXPECT_NEAR(last_voxel(), value, 0.01 * value);
  EXPECT_THROW(reconstructor.to_file(scan, output, on_circle()), Error);
  reconstructor.to_file(scan, output, on_circle().set("water", value / 2), Existing::replace);
  EXPECT_NEAR(last_voxel(), 1000, 20);
}

TEST_F(Library, ReportsProgressNotesAndAProfile) {
  double fraction = 0;
  std::vector<std::string> warnings;
  reconstructor.on_progress([&](const Progress& progress) {
    EXPECT_GE(progress.fraction, std::exchange(fraction, progress.fraction));
  });
  reconstructor.on_note([&](const Note& note) {
    if (note.is_warning) warnings.push_back(note.id);
  });
  EXPECT_EQ(reconstructor.profile_json(), "");
  expect_ball(reconstructor.to_memory(Scan::circular(images), on_circle()));
  EXPECT_DOUBLE_EQ(fraction, 1);
  EXPECT_EQ(std::ranges::count(warnings, "assumed-arc"), 1);
  EXPECT_NE(reconstructor.profile_json().find("\"backproject\""), std::string::npos);
}

TEST_F(Library, StopsWhenAskedAndLeavesNoFile) {
  std::stop_source stop;
  reconstructor.on_progress([&](const Progress&) { stop.request_stop(); });
  expect_error(ErrorKind::interrupted, "Interrupted", [&] {
    reconstructor.to_file(scan, folder / "a.mha", on_circle(), Existing::refuse, stop.get_token());
  });
  EXPECT_FALSE(exists(folder / "a.mha"));
  EXPECT_NE(reconstructor.profile_json().find("Interrupted"), std::string::npos);
  expect_ball(reconstructor.to_memory(scan, on_circle()));
}

TEST_F(Library, ResumesAScanInFilesButNotOneInMemory) {
  const Scan opened = Scan::open(save_scan(), on_circle());
  const Options slabs = Options()
                            .set("size", {128, 128, 48})
                            .set("spacing", 0.25)
                            .set("origin", {-16, -16, -6})
                            .set("backend", "cpu")
                            .set("memory-limit", "2M");
  std::stop_source stop;
  std::vector<std::string> ids;
  reconstructor.on_progress([&](const Progress& now) {
    if (now.fraction > 0.7) stop.request_stop();
  });
  reconstructor.on_note([&](const Note& note) { ids.push_back(note.id); });
  expect_error(ErrorKind::interrupted, "Interrupted", [&] {
    reconstructor.to_file(opened, folder / "a.mha", slabs, Existing::refuse, stop.get_token());
  });
  expect_error(ErrorKind::input, "from memory",
               [&] { reconstructor.to_file(scan, folder / "a.mha", slabs, Existing::resume); });
  reconstructor.to_file(opened, folder / "a.mha", slabs, Existing::resume);
  EXPECT_EQ(std::ranges::count(ids, "resumed"), 1);
}

TEST_F(Library, PassesOnWhatACallbackThrows) {
  reconstructor.on_progress([](const Progress&) { throw std::domain_error("mine"); });
  EXPECT_THROW(reconstructor.to_memory(scan, on_circle()), std::domain_error);
  reconstructor.on_progress(nullptr);
  expect_ball(reconstructor.to_memory(scan, on_circle()));
}

TEST_F(Library, NamesTheCauseOfBadInput) {
  const auto refuses = [](const std::string& words, const std::function<void()>& action) {
    expect_error(ErrorKind::input, words, action);
  };
  refuses("Did you mean \"window\"", [] { Options().set("windw", "hann"); });
  refuses("from 0.01 to 1", [] { Options().set("cutoff", 2); });
  refuses("range", [] { Options().set("range", "low"); });
  refuses("Scan::open", [] { Options().set("scan", "elsewhere"); });
  refuses("does not exist", [&] { Scan::open(folder / "nothing"); });
  refuses("whole views of 63 × 24", [&] { Scan::circular({pixels, 63, rows}); });
  refuses("whole views of 0 × 0", [] { Scan::circular({}); });
  refuses("lists 59 views", [&] { Scan::circular(images, std::span(turn).first(59)); });
  refuses("finite", [&] { Scan::circular(images, angles(NAN, 6)); });
  refuses("lists 0 views", [&] { Scan::per_view(images, {}); });
  refuses("form no image", [&] { Scan::per_view(images, std::vector<View>(views)); });
  refuses("source-to-axis", [&] { reconstructor.to_memory(scan); });
  refuses("flat field 0",
          [&] { reconstructor.to_memory(scan.with_flats({pixels, rows, columns}), on_circle()); });
  refuses("not one in memory",
          [&] { reconstructor.to_memory(scan, on_circle().set("dark", "dark.tif")); });
  expect_error(ErrorKind::output, "nowhere",
               [&] { reconstructor.to_file(scan, folder / "nowhere/a.mha", on_circle()); });
}

}  // namespace
}  // namespace feldspar
