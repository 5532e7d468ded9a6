#include <gtest/gtest.h>

#include "recon/io/input_file.h"
#include "recon/io/volumes/volume_file.h"
#include "recon/io/volumes/volume_reader.h"
#include "recon/io/writers/volume_writer.h"
#include "recon/volume/slice_axes.h"
#include "tests/support/scans.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/volumes.h"

namespace feldspar::testing {
namespace {

constexpr std::int64_t little_memory = 64 << 10;

/// Linear, so that interpolation and means of blocks are exact, and different along every axis.
double ramp(Vec3 point) { return 0.02 + 1e-4 * point.x + 2e-4 * point.y - 3e-4 * point.z; }

/// Wider than a chunk of OME-Zarr in two directions.
std::shared_ptr<Volume> ramp_volume() {
  return volume_from(centred_grid({71, 67, 21}, {1, 1, 1}), ramp);
}

void expect_same_picture(const Image& seen, const Image& expected, double tolerance) {
  ASSERT_EQ(seen.pixels.size(), expected.pixels.size());
  int wrong = 0, inside = 0;
  for (std::size_t n = 0; n < seen.pixels.size(); ++n) {
    const bool outside = std::isnan(expected.pixels[n]) && std::isnan(seen.pixels[n]);
    inside += outside ? 0 : 1;
    wrong += outside || std::abs(seen.pixels[n] - expected.pixels[n]) <= tolerance ? 0 : 1;
  }
  EXPECT_EQ(wrong, 0);
  EXPECT_GT(inside, 100);
}

TEST(VolumeOnDisk, EveryFormatGivesTheSlicesOfTheVolumeInMemory) {
  const VolumeSource whole = ramp_volume();
  std::vector<PlaneAxes> planes{{normalised({1, 1, 0}), normalised({-1, 1, 1})}};
  for (const SliceKind kind : slice_kinds) planes.push_back(slice_axes(kind, Frame::axis_z));
  for (const VolumeFormatName& format : volume_format_names()) {
    for (const auto type : {std::optional<SampleType>(), {SampleType::uint16}}) {
      SCOPED_TRACE(format.extension);
      const ScratchFolder folder;
      const fs::path path = folder / fmt::format("a{}", format.extension);
      write_volume(path, *whole.resident(), {.flush = false, .type = type});
      const VolumeSource stored = open_volume(path, little_memory);
      ASSERT_TRUE(stored.on_disk());
      EXPECT_EQ(stored.unit(), "1/mm");
      for (const PlaneAxes& axes : planes) {
        const Plane plane{{3.1, -2.2, 1.3}, axes, 1.9, 44, 40};
        expect_same_picture(stored.sample(plane), whole.sample(plane), 1e-6);
      }
    }
  }
}

class RampOnDisk : public ::testing::Test {
 protected:
  RampOnDisk() {
    write_volume(folder / "a.mha", *whole.resident());
    stored = open_volume(folder / "a.mha", little_memory);
  }

  ScratchFolder folder;
  VolumeSource whole = ramp_volume();
  VolumeSource stored;
};

TEST_F(RampOnDisk, TheReducedCopyIsSmallAndLiesWhereItsVoxelsDo) {
  const Volume& copy = *stored.resident();
  EXPECT_LE(copy.voxels().size_bytes(), little_memory / 4);
  EXPECT_GT(copy.voxels().size_bytes(), little_memory / 16);
  EXPECT_LT(largest_difference(copy, *volume_from(copy.grid(), ramp)), 1e-8);
}

TEST_F(RampOnDisk, APartHoldsTheVoxelsAroundItOrIsRefused) {
  const auto part = stored.part({{-3.5, 2, 0}, {10, 2, 4.2}}, "");
  EXPECT_EQ(part->grid().size, (Index3{15, 1, 6}));
  EXPECT_LT(largest_difference(*part, *volume_from(part->grid(), ramp)), 1e-8);
  EXPECT_EQ(error_of([&] { stored.part(bounds_of(stored.grid()), "Take less."); }).remedy(),
            "Take less.");
}

TEST_F(RampOnDisk, ABoxOfItIsCopiedWithItsPlace) {
  MemorySink sink;
  copy_volume(stored, sink, {.box = Box{{5, 6, 7}, {30, 20, 9}}, .memory_limit_bytes = 1 << 20});
  EXPECT_EQ(sink.volume()->grid().origin, (Vec3{-30, -27, -3}));
  EXPECT_LT(largest_difference(*sink.volume(), *volume_from(sink.volume()->grid(), ramp)), 1e-8);
}

TEST_F(RampOnDisk, AFileThatWasReplacedIsNotReadByItsOldHeader) {
  write_volume(folder / "a.mha", Volume({.size = {80, 80, 80}}), {.overwrite = true});
  fs::last_write_time(folder / "a.mha", fs::file_time_type::clock::now() + std::chrono::seconds(5));
  const Error error = error_of([&] { stored.sample({.columns = 4, .rows = 4}); });
  EXPECT_NE(std::string(error.what()).find("has changed"), std::string::npos);
}

TEST(VolumeOnDisk, EveryFormatStatesHounsfieldUnits) {
  const auto water = volume_from(centred_grid({4, 4, 4}, {1, 1, 1}), [](Vec3) { return 0.021; });
  for (const VolumeFormatName& format : volume_format_names()) {
    SCOPED_TRACE(format.extension);
    const ScratchFolder folder;
    const fs::path path = folder / fmt::format("a{}", format.extension);
    write_volume(path, *water, {.flush = false, .water_attenuation = 0.02});
    const VolumeSource again = open_volume(path);
    EXPECT_EQ(again.unit(), "HU");
    EXPECT_NEAR(again.resident()->at(1, 1, 1), 50, 0.01);

    const fs::path copy = folder / "copy.dcm";
    copy_volume(VolumeSource(VolumeFile(path), 0),
                *open_volume_sink(copy, {.flush = false, .given_hounsfield = true}));
    EXPECT_EQ(open_volume(copy).unit(), "HU");
    EXPECT_EQ(read_volume(copy).at(1, 1, 1), 50);
  }
}

}  // namespace
}  // namespace feldspar::testing
