#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "recon/io/volumes/volume_reader.h"
#include "recon/io/writers/volume_writer.h"
#include "recon/volume/rotation.h"
#include "recon/volume/slice_axes.h"
#include "render/colouring.h"
#include "render/filled_boxes.h"
#include "render/reduced_volume.h"
#include "render/reslice.h"
#include "render/support.h"
#include "render/transfer_function.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/volumes.h"

namespace feldspar {
namespace {

double ramp(Vec3 p) { return 1 + 0.1 * p.x - 0.2 * p.y + 0.3 * p.z; }

Grid turned_grid() {
  Grid grid{.size = {40, 31, 26}, .spacing = {0.5, 0.7, 0.9}};
  for (Vec3& axis : grid.axes) axis = rotated(axis, normalised({1, 2, 3}), 0.6);
  grid.origin = -1 * grid.position(19.5, 15, 12.5);
  return grid;
}

TEST(Reslice, IsExactOnARampForAnyPlaneAndGrid) {
  const auto volume = volume_from(turned_grid(), ramp);
  const Plane plane{{0.3, -0.2, 1}, {{0.6, 0.8, 0}, {0, 0, 1}}, 0.4, 15, 11};
  for (const SlabMode slab : {SlabMode::single, SlabMode::mean}) {
    const Image image = reslice(voxels_of(*volume), plane, {.slab = slab, .thickness_mm = 5});
    EXPECT_NEAR(image.at(0, 0), ramp({0.3 - 2.8 * 0.6, -0.2 - 2.8 * 0.8, 1 + 2}), 1e-5);
    EXPECT_NEAR(image.at(14, 10), ramp({0.3 + 2.8 * 0.6, -0.2 + 2.8 * 0.8, 1 - 2}), 1e-5);
  }
}

TEST(Reslice, SlabsFoldTheSlicesWithinTheirThickness) {
  const auto volume =
      volume_from(centred_grid({3, 3, 21}, {1, 1, 0.5}), [](Vec3 p) { return 1 + p.z * p.z; });
  const auto slab = [&](SlabMode mode, double z) {
    const Plane plane{.centre = {0, 0, z}, .columns = 1, .rows = 1};
    return reslice(voxels_of(*volume), plane, {.slab = mode, .thickness_mm = 2.5}).at(0, 0);
  };
  EXPECT_FLOAT_EQ(slab(SlabMode::mean, 0), 1.5);
  EXPECT_FLOAT_EQ(slab(SlabMode::maximum, 2), 10);
  EXPECT_FLOAT_EQ(slab(SlabMode::minimum, 2), 2);
  EXPECT_FLOAT_EQ(slab(SlabMode::mean, 5), (17 + 21.25 + 26) / 3) << "at the edge";
}

TEST(Reslice, NeverMixesInVoxelsThatAreNotReadable) {
  const auto volume = volume_from({.size = {4, 4, 8}}, [](Vec3 p) { return p.z < 4 ? 1 : 1e9; });
  Voxels voxels = voxels_of(*volume);
  voxels.readable.size[2] = 4;
  EXPECT_EQ(value_at(voxels, {1, 1, 3.4}, Interpolation::linear), 1);
  EXPECT_TRUE(std::isnan(value_at(voxels, {1, 1, 3.6}, Interpolation::linear)));
  EXPECT_LT(histogram_of(voxels).range.high, 2);
  const Plane side{{1.5, 1.5, 3.5}, {{1, 0, 0}, {0, 0, 1}}, 0.2, 10, 40};
  const Image image = reslice(voxels, side, {.slab = SlabMode::maximum, .thickness_mm = 3});
  EXPECT_EQ(std::ranges::count(image.pixels, 1), 200);
  EXPECT_EQ(std::ranges::count_if(image.pixels, [](float value) { return std::isnan(value); }),
            200);
}

// The reader for volumes on disk shares no code with VTK.
TEST(Reslice, GivesTheSlicesAndSlabsOfTheVolumeOnDisk) {
  const VolumeSource whole = volume_from(centred_grid({71, 67, 21}, {1, 1, 1}), [](Vec3 p) {
    return std::sin(p.x) + std::cos(0.7 * p.y * p.z);
  });
  const testing::ScratchFolder folder;
  write_volume(folder / "a.mha", *whole.resident());
  const VolumeSource stored = open_volume(folder / "a.mha", 100'000);
  ASSERT_TRUE(stored.on_disk());
  std::vector<PlaneAxes> planes{{normalised({1, 1, 0}), normalised({-1, 1, 1})}};
  for (const SliceKind kind : slice_kinds) planes.push_back(slice_axes(kind, Frame::axis_z));
  for (const PlaneAxes& axes : planes) {
    for (const SlabMode mode :
         {SlabMode::single, SlabMode::mean, SlabMode::maximum, SlabMode::minimum}) {
      for (const Interpolation interpolation : {Interpolation::linear, Interpolation::nearest}) {
        const Plane plane{{3.013, 0.217, 0.131}, axes, 0.7, 110, 40};
        const Sampling sampling{interpolation, mode, 70};
        const Image ours = reslice(whole, plane, sampling),
                    theirs = reslice(stored, plane, sampling);
        int wrong = 0, inside = 0;
        for (std::size_t n = 0; n < ours.pixels.size(); ++n) {
          const bool outside = std::isnan(ours.pixels[n]) && std::isnan(theirs.pixels[n]);
          inside += outside ? 0 : 1;
          wrong += outside || std::abs(ours.pixels[n] - theirs.pixels[n]) < 1e-4 ? 0 : 1;
        }
        // A sample that lies on the volume's very face may count as inside or not.
        EXPECT_LE(wrong, 1) << "slab " << static_cast<int>(mode) << ", right " << axes.right.x
                            << ", up " << axes.up.z << ", smooth "
                            << static_cast<int>(interpolation);
        EXPECT_GT(inside, 1000);
      }
    }
  }
}

TEST(Rotation, TurnsAboutXThenYThenZAndGivesItsAnglesBack) {
  EXPECT_LT(length(Rotation::by_angles({90, 0, 90})(Vec3{0, 1, 0}) - Vec3{0, 0, 1}), 1e-12);
  EXPECT_LT(length(Rotation::by_angles({90, 0, 90})(Vec3{1, 0, 0}) - Vec3{0, 1, 0}), 1e-12);
  for (const Vec3 angles :
       {Vec3{10, -35, 170}, Vec3{-120, 89, 3}, Vec3{25, 90, 0}, Vec3{25, -90, 0}})
    EXPECT_LT(length(Rotation::by_angles(angles).angles_deg() - angles), 1e-5);
}

TEST(Rotation, APlaneAndALineUndoAnyLean) {
  const Rotation lean = Rotation::by_angles({12, -25, 70});
  const std::array<Vec3, 3> face{lean(Vec3{0, 0, 4}), lean(Vec3{1, 9, 4}), lean(Vec3{8, 0, 4})};
  const Rotation level = levelling(face, {}).value_or(Rotation{});
  const Rotation whole =
      heading(level(face[0]), level(face[2]), {}).value_or(Rotation{}).after(level);
  EXPECT_LT(length(whole(lean(Vec3{1, 2, 3})) - Vec3{1, 2, 3}), 1e-9);
  EXPECT_FALSE(levelling({Vec3{0, 0, 0}, {1, 1, 0}, {5, 5, 0.001}}, {}));
  EXPECT_FALSE(heading({0, 0, 0}, {0.01, 0, 1}, {}));
}

TEST(Support, HoldsEveryVoxelThatIsNotBackground) {
  Volume volume(centred_grid({10, 10, 10}, {2, 2, 2}));
  std::ranges::fill(volume.voxels(), -1000);
  EXPECT_EQ(background_of(voxels_of(volume)), -1000);
  EXPECT_EQ(support_of(voxels_of(volume)), bounds_of(volume.grid()));
  volume.voxels()[volume.offset(2, 5, 7)] = -1;
  volume.voxels()[volume.offset(6, 1, 8)] = 1;
  EXPECT_EQ(support_of(voxels_of(volume)), (Bounds{{-6, -8, 4}, {4, 2, 8}}));
}

TEST(Bounds, SelectVoxelsByTheirCentres) {
  const Grid grid = centred_grid({10, 10, 10}, {2, 2, 2});
  EXPECT_EQ(voxels_within(grid, bounds_of(grid)), (Box{{0, 0, 0}, {10, 10, 10}}));
  EXPECT_EQ(voxels_within(grid, {{0, -50, -3.5}, {4, 0, 50}}), (Box{{5, 0, 3}, {2, 5, 7}}));
  EXPECT_EQ(voxels_within(grid, {{20, 0, 0}, {30, 5, 5}}).voxels(), 0);
}

TEST(FilledBoxes, JoinSlabsInAnyOrderButNotAcrossAGap) {
  FilledBoxes filled;
  for (const std::int64_t y : {8, 0, 6}) filled.add({{0, y, 0}, {5, 2, 7}});
  EXPECT_EQ(filled.largest(), (Box{{0, 6, 0}, {5, 4, 7}}));
  filled.add({{0, 2, 0}, {5, 4, 7}});
  EXPECT_EQ(filled.largest(), (Box{{0, 0, 0}, {5, 10, 7}}));
}

TEST(Histogram, WindowIgnoresOutliersAndThresholdSeparatesTheObject) {
  std::mt19937 generator(1);
  std::normal_distribution noise(0.0, 0.001);
  const auto volume = volume_from(centred_grid({64, 64, 64}, {1, 1, 1}), [&](Vec3 p) {
    return (length(p) < 24 ? 0.02 : 0) + noise(generator);
  });
  volume->voxels()[5] = 1e6;
  volume->voxels()[6] = std::nanf("");
  const Histogram histogram = histogram_of(voxels_of(*volume));
  EXPECT_NEAR(histogram.window.low, -0.0025, 0.0005);
  EXPECT_NEAR(histogram.window.high, 0.0236, 0.0005);
  EXPECT_NEAR(histogram.threshold, 0.01, 0.002);
  for (const Preset preset : presets) {
    const TransferFunction function = fitted_preset(preset, histogram);
    EXPECT_TRUE(std::ranges::is_sorted(function, {}, &TransferPoint::value));
    EXPECT_EQ(transfer_at(function, 0.003).opacity, 0) << "air shows in " << preset_name(preset);
  }
}

TEST(Histogram, OfATinyObjectOrOfNothingStillGivesAWindow) {
  const Grid grid = centred_grid({64, 64, 64}, {1, 1, 1});
  const auto speck = volume_from(grid, [](Vec3 p) { return length(p) < 2 ? 3 : 0; });
  EXPECT_NEAR(histogram_of(voxels_of(*speck)).window.high, 3, 0.2);
  const Histogram blank = histogram_of(voxels_of(Volume(grid)));
  EXPECT_LT(blank.window.low, 0);
  EXPECT_GT(blank.window.high, 0);
}

TEST(Colourise, ClampsToTheWindowHidesNaNAndTintsLabels) {
  const Image values{5, 1, {-9, 1, 2, 9, NAN}};
  std::array<std::uint32_t, 5> pixels{};
  const std::span bytes(reinterpret_cast<std::uint8_t*>(pixels.data()), sizeof pixels);
  colourise(values, {}, {1, 3}, ColourMap::grey, bytes);
  EXPECT_EQ(pixels, (std::array<std::uint32_t, 5>{0xff000000, 0xff000000, 0xff808080, ~0U, 0}));
  colourise(values, {5, 1, {1, 2, 0, NAN, 1}}, {1, 3}, ColourMap::grey, bytes);
  EXPECT_GT(bytes[0], bytes[2] + 60) << "the first label is orange";
  EXPECT_GT(bytes[5], bytes[4] + 60) << "and the second green";
  EXPECT_EQ(pixels[2], 0xff808080);
  EXPECT_EQ(pixels[3], ~0U);
  EXPECT_EQ(pixels[4], 0U);
}

TEST(ReducedVolume, IsWholeIfTheCardHoldsIt) {
  constexpr TextureRoom room{.bytes = std::int64_t{2} << 30, .side = 2048};
  EXPECT_EQ(reduction_factor({1024, 1024, 1024}, room), 1);
  EXPECT_EQ(reduction_factor({1024, 1024, 1025}, room), 2);
  EXPECT_EQ(reduction_factor({5000, 10, 1}, room), 3);
}

TEST(ReducedVolume, KeepsValuesAtTheirPlaces) {
  for (const Index3 size : {Index3{4501, 7, 3}, Index3{9000, 5, 2}, Index3{9, 5, 2}}) {
    const auto volume = volume_from(centred_grid(size, {0.01, 1, 2}), ramp);
    const ReducedVolume copy =
        reduced(voxels_of(*volume), {.range = {-8, 8}}, reduction_factor(size, {1 << 20}));
    const auto [x, y, z] = copy.grid.size;
    EXPECT_NEAR(copy.range.at(copy.levels.back() / copy.top_level),
                ramp(copy.grid.position(x - 1, y - 1, z - 1)), 1e-3);
  }
}

}  // namespace
}  // namespace feldspar
