#include "ui/session/jobs/session_file.h"

#include <gtest/gtest.h>

#include "recon/catalogue/option_table.h"
#include "tests/support/scans.h"
#include "tests/support/scratch_folder.h"
#include "ui/session/jobs/locked_folder.h"

namespace feldspar::testing {
namespace {

namespace fs = std::filesystem;

TEST(SessionFile, Version1OpensAndComesBackAsSaved) {
  const fs::path sample = fs::canonical(SAMPLES "/session-1");
  SessionState state = load_session(sample);
  EXPECT_EQ(state.scan.value().scan, sample / "tooth");
  EXPECT_EQ(option_text(state.scan.value().options, *find_option("window")), "hann");
  EXPECT_EQ(state.run.value().file, sample / "tooth.mha");
  EXPECT_EQ(state.run.value().recipe.options.axis_offset_px.value, 1.5);
  EXPECT_TRUE(state.run.value().recipe.output.overwrite);
  EXPECT_TRUE(state.queue_settings == (BatchSettings{.like_open_scan = true,
                                                     .lend_geometry = true,
                                                     .folder = "/volumes",
                                                     .extension = ".nrrd"}));
  EXPECT_EQ(state.queue.at(1).state, QueueItem::State::running);
  EXPECT_EQ(state.queue.at(1).output, sample / "b-volume.nrrd");
  EXPECT_TRUE(state.results.at(0).rescued);

  state.results.at(0).warnings = state.queue.at(1).warnings = {"Views are missing."};
  const ScratchFolder folder;
  save_session(folder.path(), state);
  EXPECT_TRUE(load_session(folder.path()) == state);
}

TEST(SessionFile, OfALaterReleaseOrCutShortIsRefused) {
  const ScratchFolder folder;
  for (const char* text : {R"({"format_version": 2})", R"({"format_version": 1, "que)"}) {
    replace_file(folder / "session.json", text);
    EXPECT_EQ(error_of([&] { load_session(folder.path()); }).kind(), ErrorKind::input);
  }
}

TEST(LockedFolders, OnlyThoseThatNobodyHoldsAreTakenAndByOneAlone) {
  const ScratchFolder parent;
  const auto in_use = LockedFolder::create(parent.path());
  auto left = LockedFolder::create(parent.path());
  const fs::path path = left->path();
  left->keep();
  left.reset();

  auto taken = LockedFolder::abandoned(parent.path());
  ASSERT_EQ(taken.size(), 1);
  EXPECT_EQ(taken[0]->path(), path);
  EXPECT_TRUE(LockedFolder::abandoned(parent.path()).empty());
  taken[0]->keep(false);
  taken.clear();
  EXPECT_FALSE(fs::exists(path));
  EXPECT_TRUE(fs::exists(in_use->path()));
}

}  // namespace
}  // namespace feldspar::testing
