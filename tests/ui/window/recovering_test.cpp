#include <QMessageBox>
#include <QProcess>

#include "recon/base/gpu_errors.h"
#include "recon/base/os/host.h"
#include "recon/catalogue/option_table.h"
#include "recon/io/volumes/volume_reader.h"
#include "tests/ui/support/waiting.h"
#include "tests/ui/window/window_fixture.h"
#include "ui/pages/banner.h"
#include "ui/pages/measure/measurements_model.h"
#include "ui/window/recovery.h"

namespace feldspar::testing {
namespace {

namespace fs = std::filesystem;

class Recovering : public Window {
 protected:
  Banner& offer() const { return window->recovery().banner(); }

  /// As the program does when it starts.
  void look_for_work(const fs::path& only = {}) {
    window->recovery().session().look_for_work(only);
    settle();
  }

  static int stored_sessions() {
    std::error_code ignored;
    int count = 0;
    for (const auto& entry : fs::directory_iterator(state_folder() / "sessions", ignored)) {
      count += fs::exists(entry.path() / "session.json") ? 1 : 0;
    }
    return count;
  }

  static void launch(QProcess& process, const QStringList& arguments) {
    const int before = stored_sessions();
    process.start(QCoreApplication::applicationDirPath() + "/../bin/feldspar-workstation",
                  arguments);
    ASSERT_TRUE(wait_until([&] { return stored_sessions() > before; }));
  }

  /// With SIGKILL.
  static void kill(QProcess& process) {
    process.kill();
    process.waitForFinished();
    ASSERT_EQ(process.exitStatus(), QProcess::CrashExit);
  }

  /// From now on, every run of the open scan ends as after a fatal CUDA error.
  std::shared_ptr<SlowSource> lose_gpu() {
    auto source = slow_down();
    source->before_read = [] { throw GpuLost(machine_error("The GPU fell off the bus.", "")); };
    return source;
  }
};

/// A run that is still going cannot be asked how far it is, but its journal grows with each slab.
bool has_finished_a_slab(const fs::path& file) {
  QFile journal(qt_path(file) + ".journal.partial");
  return journal.open(QFile::ReadOnly) && journal.readAll().contains("finished");
}

TEST_F(Recovering, TwoKilledWindowsEachGetTheirWorkBackAndALiveOneIsLeftAlone) {
  write_bead_scan(std_path(path("bead")), test_circle(16, 12));
  QProcess with_settings, with_queue;
  launch(with_settings, {path("bead"), "--window", "hann", "--axis-offset", "1.25"});
  launch(with_queue, {path("bead"), path("other"), path("third")});
  look_for_work();
  EXPECT_FALSE(offer().isVisible());

  kill(with_settings);
  look_for_work();
  click("Restore");
  settle();
  EXPECT_EQ(option_text(workspace->scan().options(), *find_option("window")), "hann");
  EXPECT_EQ(workspace->scan().options().axis_offset_px.value, 1.25);
  EXPECT_EQ(workspace->queue().rowCount(), 0);

  restart();
  EXPECT_EQ(stored_sessions(), 1) << "a window that closes takes only its own along";
  kill(with_queue);
  look_for_work();
  click("Restore");
  settle();
  ASSERT_EQ(workspace->queue().rowCount(), 3);
  EXPECT_EQ(workspace->queue().rows()[2].scan, std_path(path("third")));
}

TEST_F(Recovering, ARunThatWasKilledGoesOnFromItsLastSlab) {
  write_bead_scan(std_path(path("bead")), test_circle(128, 180));
  const fs::path file = std_path(path("bead.mha"));
  QProcess process;
  launch(process,
         {path("bead"), "--size", "256,256,256", "--spacing", "0.9", "--memory-limit", "32M",
          "--threads", "1", "--backend", "cpu", "--reconstruct", "-o", qt_path(file)});
  ASSERT_TRUE(wait_until([&] { return has_finished_a_slab(file); }));
  kill(process);
  ASSERT_FALSE(fs::exists(file));

  look_for_work();
  click("Restore");
  settle();
  EXPECT_TRUE(offer().notice().remedy.contains("safely on disk"));
  click("Resume");
  settle();
  const Result& result = *workspace->results().current();
  EXPECT_EQ(std::ranges::count(result.profile.value().notes, "resumed", &Note::id), 1);
  EXPECT_TRUE(result.volume.on_disk());
  const Volume volume = read_volume(file);
  for (const double height_mm : {-60, 0, 60}) {
    EXPECT_NEAR(mean_in_ball(volume, {-10, 0, height_mm}, 15), water_attenuation, 3e-4);
  }
}

TEST_F(Recovering, AScanOfTheQueueThatWasCancelledGoesOnUnderItsName) {
  const fs::path folder = std_path(path("bead")), file = std_path(path("bead-volume.mha"));
  write_bead_scan(folder);
  Recipe recipe = recipe_for(folder);
  set_grid(recipe.options, centred_grid({256, 256, 256}, {0.9, 0.9, 0.9}));
  recipe.options.memory_limit_bytes = 32 << 20;
  recipe.options.backend = BackendChoice::cpu;
  recipe.options.threads = 1;
  save_recipe(folder / folder_recipe_name, recipe);
  window->enqueue({path("bead")});
  settle();
  click("start queue");
  ASSERT_TRUE(wait_until([&] { return has_finished_a_slab(file); }));
  click("cancel");
  settle();
  ASSERT_FALSE(fs::exists(file));

  Notes notes;
  QObject::connect(&workspace->runner(), &Runner::noted, window.get(),
                   [&](const Note& note) { notes.push_back(note); });
  click("start queue");
  settle();
  EXPECT_EQ(std::ranges::count(notes, "resumed", &Note::id), 1);
  EXPECT_NEAR(mean_in_ball(read_volume(file), bead_mm, 6), bead_attenuation, 1e-3);
}

TEST_F(Recovering, AQueueThatWasLeftUnfinishedComesBackWithItsSettings) {
  write_bead_scan(std_path(path("a")), test_circle(16, 12));
  window->enqueue({path("a")});
  settle();
  QDir().mkpath(path("out"));
  type("queue output", path("out"));
  restart();
  look_for_work();
  click("Restore");
  settle();
  click("start queue");
  settle();
  EXPECT_TRUE(QFile::exists(path("out/a-volume.mha")));
  restart();
  look_for_work();
  EXPECT_FALSE(offer().isVisible());
  EXPECT_EQ(stored_sessions(), 0);
}

TEST_F(Recovering, SettingsOfAScanThatIsOutOfReachWaitForTheNextWindow) {
  open_bead_scan();
  choose("window", "Hann");
  window->recovery().session().end(true);
  ASSERT_TRUE(QDir().rename(path("bead"), path("away")));
  start();
  look_for_work();
  click("Restore");
  settle();
  EXPECT_TRUE(window->banner().notice().message.contains("bead"));
  restart();
  ASSERT_TRUE(QDir().rename(path("away"), path("bead")));
  look_for_work();
  click("Restore");
  settle();
  EXPECT_EQ(option_text(workspace->scan().options(), *find_option("window")), "hann");
}

TEST_F(Recovering, AfterAFatalGpuErrorARestartKeepsResultsMeasurementsAndSettings) {
  open_bead_scan();
  click("reconstruct");
  settle();
  const VolumeSource made = workspace->results().current()->volume;
  window->measurements().add({.points = {{0, 0, 0}, {3, 4, 0}}});
  choose("window", "Hann");
  settle();
  lose_gpu();
  click("reconstruct");
  settle();
  EXPECT_TRUE(offer().notice().remedy.contains("are saved")) << qPrintable(offer().notice().remedy);

  fs::path session;
  QObject::connect(&window->recovery(), &Recovery::restart_wanted,
                   [&](const fs::path& folder) { session = folder; });
  click("Restart Feldspar");
  ASSERT_TRUE(wait_until([&] { return !session.empty(); }));
  EXPECT_FALSE(window->isVisible());
  start();
  look_for_work(session);
  ASSERT_EQ(workspace->results().rowCount(), 1);
  EXPECT_EQ(largest_difference(current_volume(), *made.resident()), 0);
  EXPECT_FALSE(workspace->results().current()->exported());
  EXPECT_EQ(window->measurements().rowCount(), 1);
  EXPECT_EQ(option_text(workspace->scan().options(), *find_option("window")), "hann");
}

TEST_F(Recovering, AfterAFatalGpuErrorTheCpuFinishesTheFile) {
  open_bead_scan();
  const auto source = lose_gpu();
  answer_file_dialog(path("bead.mha"));
  press(QKeySequence("Ctrl+Shift+R"));
  settle();
  ASSERT_FALSE(QFile::exists(path("bead.mha")));
  source->before_read = {};
  click("Go On with the CPU");
  settle();
  ASSERT_EQ(workspace->results().rowCount(), 1);
  EXPECT_NEAR(mean_in_ball(current_volume(), bead_mm, 6), bead_attenuation, 1e-3);
}

TEST_F(Recovering, ClosingWithAResultThatIsNotExportedAsksFirst) {
  open_bead_scan();
  click("reconstruct");
  settle();
  const Result made = *workspace->results().current();
  workspace->export_result(made, {.file = std_path(path("part.mha")),
                                  .region = Bounds{.low = {-9, -9, -9}, .high = {9, 9, 9}}});
  settle();
  answer_question(QMessageBox::No);
  press(QKeySequence("Ctrl+Q"));
  EXPECT_TRUE(window->isVisible()) << "a region is not the volume";

  workspace->export_result(made, {.file = std_path(path("whole.mha"))});
  settle();
  ASSERT_EQ(window->recovery().closing_warning(), "");
  press(QKeySequence("Ctrl+Q"));
  EXPECT_FALSE(window->isVisible());
}

}  // namespace
}  // namespace feldspar::testing
