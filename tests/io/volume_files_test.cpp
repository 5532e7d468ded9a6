#include <gtest/gtest.h>

#include "recon/base/parallel.h"
#include "recon/io/input_file.h"
#include "recon/io/volumes/volume_reader.h"
#include "recon/io/writers/formats.h"
#include "recon/io/writers/volume_writer.h"
#include "recon/volume/extremes.h"
#include "tests/support/scans.h"
#include "tests/support/scratch_folder.h"

namespace feldspar::testing {
namespace {

/// Oblique, with unequal sides, and a value of its own in every voxel.
Volume numbered_volume() {
  Grid grid{.size = {67, 5, 3}, .spacing = {0.5, 0.25, 2}, .origin = {-3, 4, 5.5}};
  for (Vec3& axis : grid.axes) axis = rotated(axis, normalised({1, 2, 3}), 0.3);
  Volume volume(grid);
  for (std::int64_t index = 0; index < grid.voxels(); ++index) {
    volume.voxels()[index] = 1e-4F * static_cast<float>(index - 100);
  }
  return volume;
}

void write_in_boxes(VolumeSink& sink, const Volume& volume, const std::vector<Box>& boxes) {
  sink.begin(volume.grid());
  parallel_for(std::ssize(boxes), [&](std::int64_t index) {
    const auto& [first, size] = boxes[index];
    std::vector<float> values;
    values.reserve(boxes[index].voxels());
    for (std::int64_t n = 0; n < boxes[index].voxels(); ++n) {
      values.push_back(volume.at(first[0] + n % size[0], first[1] + n / size[0] % size[1],
                                 first[2] + n / size[0] / size[1]));
    }
    sink.write(boxes[index], values);
  });
}

std::ptrdiff_t entries_in(const ScratchFolder& folder) {
  return std::distance(fs::directory_iterator(folder.path()), {});
}

void expect_same_place(const Grid& a, const Grid& b) {
  ASSERT_EQ(a.size, b.size);
  for (const Vec3 corner : {Vec3{}, {66, 0, 0}, {0, 4, 0}, {0, 0, 2}}) {
    const auto [i, j, k] = corner;
    EXPECT_LT(length(a.position(i, j, k) - b.position(i, j, k)), 1e-4);
  }
}

TEST(VolumeFiles, EveryFormatKeepsBoxesWrittenInAnyOrder) {
  const Volume volume = numbered_volume();
  const std::vector<Box> boxes{{{0, 4, 0}, {67, 1, 3}},
                               {{30, 0, 1}, {37, 4, 2}},
                               {{0, 0, 0}, {67, 4, 1}},
                               {{0, 0, 1}, {30, 4, 2}}};
  for (const VolumeFormatName& format : volume_format_names()) {
    for (const auto type :
         {std::optional<SampleType>(), {SampleType::uint16}, {SampleType::int16}}) {
      SCOPED_TRACE(format.extension);
      const ScratchFolder folder;
      const fs::path path = folder / fmt::format("a b{}", format.extension);
      const auto sink = open_volume_sink(path, {.type = type});
      write_in_boxes(*sink, volume, boxes);
      EXPECT_FALSE(fs::exists(path));
      sink->commit();
      const Volume again = read_volume(path);
      expect_same_place(again.grid(), volume.grid());
      const bool integers = type || format.extension == ".dcm";
      EXPECT_LE(largest_difference(again, volume), integers ? 0.51 * 0.1005 / 65535 : 0);
    }
  }
}

TEST(VolumeFiles, AGuessedRangeLosesNoVoxelThatLeavesIt) {
  // Rows within the guess lie between rows that leave it at either end.
  Volume volume = numbered_volume();
  volume.voxels()[volume.offset(40, 1, 1)] = 0.2F;
  volume.voxels()[volume.offset(3, 3, 1)] = -0.1F;
  Extremes sample;
  sample.add(std::array{0.03F, 0.045F});
  const std::vector<Box> boxes{{{0, 4, 0}, {67, 1, 3}},
                               {{30, 0, 2}, {37, 4, 1}},
                               {{0, 0, 0}, {67, 4, 2}},
                               {{0, 0, 2}, {30, 4, 1}}};
  for (const VolumeFormatName& format : volume_format_names()) {
    for (const SampleType type : {SampleType::uint16, SampleType::int16}) {
      SCOPED_TRACE(format.extension);
      const ScratchFolder folder;
      const fs::path path = folder / fmt::format("a{}", format.extension);
      const auto sink = open_volume_sink(path, {.type = type});
      sink->foresee([&] { return sample; });
      write_in_boxes(*sink, volume, boxes);
      sink->commit();
      // Half a step of the guess, and half a step of the volume's own range.
      EXPECT_LE(largest_difference(read_volume(path), volume), 0.51 * (0.06 + 0.3) / 65535);
    }
  }
}

TEST(VolumeFiles, IntegersAreClippedToTheirRange) {
  const ScratchFolder folder;
  write_volume(folder / "a.nrrd", numbered_volume(),
               {.type = SampleType::uint8, .range = {{0, 0.0255}}});
  const Volume again = read_volume(folder / "a.nrrd");
  EXPECT_EQ(again.voxels()[0], 0);
  EXPECT_NEAR(again.voxels()[117], 0.0017, 1e-9);
  EXPECT_NEAR(again.voxels()[1000], 0.0255, 1e-8);
}

TEST(VolumeFiles, AnAbandonedRunLeavesTheOldResultAndNothingElse) {
  for (const VolumeFormatName& format : volume_format_names()) {
    SCOPED_TRACE(format.extension);
    const ScratchFolder folder;
    const fs::path path = folder / fmt::format("a{}", format.extension);
    open_volume_sink(path)->begin(numbered_volume().grid());
    EXPECT_EQ(entries_in(folder), 0);
    write_volume(path, numbered_volume());
    const std::ptrdiff_t entries = entries_in(folder);
    EXPECT_EQ(error_of([&] { open_volume_sink(path); }).kind(), ErrorKind::output);
    open_volume_sink(path, {.overwrite = true})->begin({.size = {2, 2, 2}});
    EXPECT_EQ(entries_in(folder), entries);
    write_volume(path, numbered_volume(), {.overwrite = true});
    EXPECT_EQ(entries_in(folder), entries);
  }
}

TEST(VolumeFiles, ASecondRunIsRefusedAndDoesNoHarm) {
  const ScratchFolder folder;
  const Volume volume = numbered_volume();
  // As a killed run leaves them.
  replace_file(folder / "a.mha.journal.partial", "");
  replace_file(folder / "a.mha.partial", std::string(100'000, 'x'));
  const auto sink = open_volume_sink(folder / "a.mha");
  write_in_boxes(*sink, volume, {{.size = volume.grid().size}});
  const Error error = error_of([&] { open_volume_sink(folder / "a.mha", {.overwrite = true}); });
  EXPECT_TRUE(std::string(error.what()).starts_with("Another run is writing"));
  sink->commit();
  EXPECT_EQ(largest_difference(read_volume(folder / "a.mha"), volume), 0);
  EXPECT_LT(fs::file_size(folder / "a.mha"), 5000);
}

TEST(VolumeFiles, RefusesEarlyWhatCannotWork) {
  const ScratchFolder folder;
  EXPECT_EQ(error_of([&] { open_volume_sink(folder / "a.png"); }).kind(), ErrorKind::input);
  EXPECT_EQ(error_of([&] { open_volume_sink(folder / "no/a.mha"); }).kind(), ErrorKind::output);
  const Error full = error_of(
      [&] { open_volume_sink(folder / "a.mha")->begin({.size = {1 << 14, 1 << 14, 1 << 14}}); });
  EXPECT_TRUE(std::string(full.what()).find("needs 16 TiB") != std::string::npos) << full.what();

  // Chunks have their full size also in a thin volume: 16 × 16 of 1 MiB, then 64, 16, 4 and 1.
  EXPECT_GT(zarr_bytes({.size = {1024, 1024, 2}}, 4), 341 << 20);

  fs::create_directory(folder / "mine.dcm");
  replace_file(folder / "mine.dcm/notes.txt", "keep");
  EXPECT_EQ(error_of([&] { open_volume_sink(folder / "mine.dcm", {.overwrite = true}); }).kind(),
            ErrorKind::output);
  EXPECT_EQ(entries_in(folder), 1);
}

}  // namespace
}  // namespace feldspar::testing
