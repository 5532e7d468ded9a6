#include <cstdlib>
#include <map>

#include "recon/base/os/file.h"
#include "recon/base/os/host.h"
#include "recon/diagnostics/benchmarks/tune.h"
#include "recon/engine/tuning_store.h"
#include "tests/engine/on_backend.h"
#include "tests/support/scratch_folder.h"

namespace feldspar::testing {
namespace {

class Tuning : public ::testing::Test {
 protected:
  Tuning() {
    setenv("XDG_STATE_HOME", scratch_.path().c_str(), 1);
    std::filesystem::create_directories(state_folder());
  }
  ~Tuning() override { unsetenv("XDG_STATE_HOME"); }

 private:
  ScratchFolder scratch_;
};

TEST_F(Tuning, VersionOneOpensAndOtherCardsSurviveASave) {
  std::filesystem::copy_file(ENGINE_SAMPLES "/tuning-v1.json", state_folder() / "tuning.json");
  save_tuning("another card", {.batch_views = 16});
  EXPECT_EQ(saved_tuning("Example card, driver for CUDA 13000, Feldspar 0.1.0"),
            (GpuTuning{0, 8, 16, 32, 4}));
  EXPECT_EQ(saved_tuning("another card"), GpuTuning{.batch_views = 16});
  EXPECT_FALSE(saved_tuning("a third card"));
}

TEST_F(Tuning, ADamagedStoreLeavesTheDefaults) {
  save_tuning("card", {.batch_views = 65});
  EXPECT_FALSE(saved_tuning("card"));
  replace_file(state_folder() / "tuning.json", "{\"cards\": ");
  EXPECT_FALSE(saved_tuning("card"));
}

/// What wins where only tiles matter: `runs` gives the tiles that run in place of those asked for.
int winning_tiles(int shared_kibibytes, const std::map<int, int>& runs,
                  const std::map<int, double>& seconds) {
  const auto measure = [&](TuningTrial& trial) {
    trial.kernel = std::to_string(runs.at(trial.tuning.tile_slices));
    trial.seconds = seconds.at(trial.tuning.tile_slices);
  };
  return search_tuning({.shared_bytes = shared_kibibytes << 10}, measure).best.tile_slices;
}

TEST_F(Tuning, StartsFromTheCardsDefaultAndKeepsOnlyWhatHasRun) {
  const std::map<int, int> all_fit{{0, 0}, {32, 32}, {64, 64}};
  const std::map<int, double> tie{{0, 2}, {32, 1}, {64, 1}};
  const std::map<int, double> long_ones_win{{0, 2}, {32, 1}, {64, 0.9}};
  EXPECT_EQ(winning_tiles(228, all_fit, tie), 64);
  EXPECT_EQ(winning_tiles(100, all_fit, tie), 32);
  EXPECT_EQ(winning_tiles(100, all_fit, long_ones_win), 64);
  EXPECT_EQ(winning_tiles(64, {{0, 0}, {32, 32}, {64, 32}}, long_ones_win), 32);
}

TEST_F(Tuning, EveryVariantPassesItsCheckOnCudaAndTheWinnerIsSaved) {
  SKIP_WITHOUT_GPU();
  const TuningResult result = tune_gpu();
  for (const TuningTrial& trial : result.trials) EXPECT_EQ(trial.failure, "");
  EXPECT_EQ(saved_tuning(current_tuning_key()), result.best);
}

}  // namespace
}  // namespace feldspar::testing
