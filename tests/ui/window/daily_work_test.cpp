#include <QComboBox>
#include <QListWidget>
#include <QMenu>
#include <QSpinBox>
#include <QTextBlock>
#include <QTextBrowser>

#include "recon/io/input_file.h"
#include "tests/ui/support/waiting.h"
#include "tests/ui/window/window_fixture.h"
#include "ui/pages/banner.h"
#include "ui/pages/scan/scan_panel.h"
#include "ui/pages/volume/volume_page.h"
#include "ui/session/models/wording.h"
#include "ui/viewer/scene/scene_view.h"
#include "ui/viewer/slices/slice_view.h"
#include "ui/viewer/volume_viewer.h"

namespace feldspar::testing {
namespace {

namespace fs = std::filesystem;

class DailyWork : public Window {
 protected:
  void type_geometry() {
    type("source-to-axis", "1000");
    type("source-to-detector", "1500");
    type("pixel", "6.25");
    settle();
  }
};

TEST_F(DailyWork, TheImagesGetMostOfTheWindowWhileInspecting) {
  open_bead_scan();
  type("arc", "360");
  click("reconstruct");
  for (const QSize size : {QSize(1366, 768), QSize(1920, 1080)}) {
    window->resize(size);
    settle();
    const VolumeViewer& viewer = window->page<VolumePage>().viewer();
    double area = viewer.view_3d().width() * viewer.view_3d().height();
    for (const SliceKind kind : slice_kinds)
      area += viewer.slice_view(kind).width() * viewer.slice_view(kind).height();
    EXPECT_GT(area / (size.width() * size.height()), 0.6) << size.width();
  }
  press(QKeySequence("Ctrl+2"));
  EXPECT_TRUE(window->scan_panel().isVisible());
}

TEST_F(DailyWork, AFolderRemembersWhatWasTypedUntilItIsForgotten) {
  write_bead_images(std_path(path("bare")), test_circle());
  drop({path("bare")});
  type_geometry();
  restart();
  drop({path("bare")});
  EXPECT_TRUE(workspace->ready());
  EXPECT_EQ(workspace->scan().options().source_to_axis_mm, 1000);
  click("Forget Them");
  settle();
  restart();
  drop({path("bare")});
  EXPECT_FALSE(workspace->ready());
}

TEST_F(DailyWork, APresetGivesAnotherFolderItsGeometryAndCorrections) {
  for (const char* name : {"one", "night/two", "night/three"})
    write_bead_images(std_path(path(name)), test_circle());
  drop({path("one")});
  type_geometry();
  click("corrections section");
  type("rings", "2");
  workspace->save_preset("Big tube");
  settle();
  drop({path("night/two")});
  auto& presets = child<QMenu>("presets");
  Q_EMIT presets.aboutToShow();
  presets.actions().back()->trigger();
  settle();
  EXPECT_TRUE(workspace->ready());
  EXPECT_EQ(option_text(workspace->scan().options(), *find_option("rings")), "2");

  drop({path("night")});
  choose("queue template", "Preset: Big tube");
  click("start queue");
  settle();
  EXPECT_EQ(workspace->queue().count(QueueItem::State::done), 2);
}

TEST_F(DailyWork, TheQueueTakesAParentFolderSummarisesItAndThenDoesOnlyWhatIsMissing) {
  for (const char* name : {"night/a", "night/week/a"}) write_bead_scan(std_path(path(name)));
  write_bead_images(std_path(path("night/bare")), test_circle());
  const auto run_all = [this] {
    drop({path("night")});
    click("start queue");
    settle();
  };
  run_all();
  EXPECT_EQ(workspace->queue().count(QueueItem::State::failed), 1);
  const std::string page = read_text(std_path(path("night/volumes/summary.html")));
  EXPECT_EQ(qt_text(page).count("data:image/png"), 2);
  EXPECT_TRUE(qt_text(read_text(std_path(path("night/volumes/summary.csv")))).contains("bare"));

  restart();
  write_bead_scan(std_path(path("night/c")));
  run_all();
  EXPECT_EQ(workspace->queue().count(QueueItem::State::done), 3);
  EXPECT_FALSE(fs::exists(std_path(path("night/volumes/night-a-volume-2.mha"))));
  workspace->queue().repeat(0);
  click("start queue");
  settle();
  EXPECT_TRUE(fs::exists(std_path(path("night/volumes/night-a-volume-2.mha"))));
}

TEST_F(DailyWork, AVolumeFormsWhileItsScanIsWritten) {
  write_bead_scan(std_path(path("whole")));
  fs::copy(std_path(path("whole")), std_path(path("turning")));
  std::vector<fs::path> late = files_in(std_path(path("turning")));
  std::erase_if(late, [](const fs::path& file) { return file.extension() == ".toml"; });
  std::ranges::sort(late);
  late.erase(late.begin(), late.begin() + 30);
  for (const fs::path& file : late) fs::remove(file);
  save_recipe(std_path(path("turning/scan.toml")),
              {.scan = std_path(path("turning")), .options = options_of(test_circle())});
  drop({path("turning")});
  click("input section");
  type("i0", "60000");
  on_dialog([](QWidget& dialog) {
    dialog.findChild<QSpinBox*>()->setValue(90);
    QTest::keyClick(&dialog, Qt::Key_Return);
  });
  window->action("reconstruct live")->trigger();
  const ViewerModel& model = window->page<VolumePage>().viewer().model();
  ASSERT_TRUE(wait_until([&] { return !model.data().empty(); }));
  EXPECT_TRUE(workspace->runner().busy());
  EXPECT_GT(peak(*model.data().volume.resident()), water_attenuation);

  for (const fs::path& file : late) fs::copy(std_path(path("whole")) / file.filename(), file);
  settle();
  EXPECT_NEAR(mean_in_ball(current_volume(), bead_mm, 7), bead_attenuation, 0.002);
  EXPECT_EQ(model.data().volume, workspace->results().current()->volume);
  EXPECT_EQ(workspace->scan().facts().views.value_or(Sourced<int>{}).value, 90);
}

TEST_F(DailyWork, RunsAreListedByTheirScans) {
  open_bead_scan();
  click("reconstruct");
  settle();
  EXPECT_TRUE(
      wait_until([this] { return child<QComboBox>("runs").itemText(0).startsWith("bead, "); }));
}

TEST_F(DailyWork, HelpHasTheManualWithItsLinksAndTheKeys) {
  press(QKeySequence("F1"));
  auto& page = child<QTextBrowser>("manual page");
  EXPECT_GT(child<QListWidget>("manual contents").count(), 15);
  page.setSource(QUrl("viewer.md#3d"));
  EXPECT_TRUE(page.toPlainText().startsWith("The viewer"));
  EXPECT_EQ(page.textCursor().block().text(), "3D");
  press(QKeySequence("Shift+F1"));
  EXPECT_TRUE(child<QTextBrowser>("list of keys").toPlainText().contains("Ctrl+R\nReconstruct"));
}

TEST(WindowWords, NameFieldsAndNotFlags) {
  EXPECT_EQ(in_window_words("Install it, or use --backend cpu."),
            "Install it, or set “Compute on” to CPU.");
  EXPECT_EQ(in_window_words("Give --water or --water-ball."), "Give “Water” or the ball of water.");
  EXPECT_EQ(in_window_words("/scans/a--arc/b is empty."), "/scans/a--arc/b is empty.");
}

}  // namespace
}  // namespace feldspar::testing
